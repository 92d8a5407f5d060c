"""What a game is: geometry, symmetry, moves, endings and specs. No I/O."""
