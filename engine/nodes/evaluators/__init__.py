"""Nodes that score rows."""
