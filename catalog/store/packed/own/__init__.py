"""Packed tables of games in which each player has a token of their own."""
