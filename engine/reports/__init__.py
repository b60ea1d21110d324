"""A run as people read it: its table, its charts and its exports."""
