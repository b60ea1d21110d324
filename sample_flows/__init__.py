"""Sample flows, each with its data."""
