"""The row store: a row for each position and each edge."""
