"""The headless engine."""
