"""Every position and edge of a game, ply by ply."""
