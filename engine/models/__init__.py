"""Reaching models and apps: connections, providers, pacing and the cache."""
