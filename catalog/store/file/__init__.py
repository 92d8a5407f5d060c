"""The SQLite file itself: its format, its tables, connections to it, and locks."""
