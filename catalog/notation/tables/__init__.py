"""Users' files of boards."""
