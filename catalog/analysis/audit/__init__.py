"""Trying a player against every opponent, or on a sample of positions."""
