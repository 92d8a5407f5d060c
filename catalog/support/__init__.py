"""Errors, progress, threads and writing a file whole. Nothing here knows a game."""
