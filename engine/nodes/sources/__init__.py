"""Nodes that make cases."""
