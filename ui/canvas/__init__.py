"""The canvas: its component, and what it draws."""
