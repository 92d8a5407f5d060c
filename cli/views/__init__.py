"""Answers, drawn for a terminal."""
