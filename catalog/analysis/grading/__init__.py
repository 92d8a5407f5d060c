"""Judging moves, games and players against the exact values."""
