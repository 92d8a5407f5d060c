"""The odds between two players, exact or simulated."""
