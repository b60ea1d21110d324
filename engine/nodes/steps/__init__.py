"""Nodes that add to rows, or drop them, without scoring."""
