"""Nodes that ask the system under test."""
