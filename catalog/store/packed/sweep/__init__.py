"""Building a packed table: its shards, who solves them, and the one writer of the catalogue."""
