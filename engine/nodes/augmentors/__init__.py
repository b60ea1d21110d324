"""Nodes that make variants of a prompt."""
