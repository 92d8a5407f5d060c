"""Answers: lookups, counts and games."""
