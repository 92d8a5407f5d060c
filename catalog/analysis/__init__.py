"""Players, the odds between them, the grading of moves, and learning."""
