"""Checking an evaluator against labels."""
