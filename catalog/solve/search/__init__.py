"""The value of one position, proved with no table."""
