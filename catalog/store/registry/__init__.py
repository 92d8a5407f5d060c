"""The builds that a file holds: their records, key schemes, chunks and life cycle."""
