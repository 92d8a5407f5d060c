"""Players: the built-in ones, and users' own."""
