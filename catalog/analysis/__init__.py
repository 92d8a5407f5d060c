"""Players, odds, review, audit and learning."""
