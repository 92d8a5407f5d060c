"""Datasets: what their rows are, and the files that they are written to."""
