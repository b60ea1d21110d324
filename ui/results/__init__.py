"""The widgets that show a run."""
