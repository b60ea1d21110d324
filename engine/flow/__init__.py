"""The graph: its file, its edits, its checks and its estimate."""
