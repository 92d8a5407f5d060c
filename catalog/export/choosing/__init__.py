"""Which positions an export takes: all that pass its filters, a sample, or a set of puzzles."""
