"""Every board of a large game, by a perfect index."""
