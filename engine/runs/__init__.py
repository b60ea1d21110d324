"""Running a flow, and what a run stores."""
