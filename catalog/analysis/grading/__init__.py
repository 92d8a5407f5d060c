"""Judging moves and games against the exact values."""
