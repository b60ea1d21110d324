"""What a run's numbers mean: rates, intervals, comparisons and findings."""
