"""Learning to play by self-play."""
