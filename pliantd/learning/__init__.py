"""Learning what the user likes from picks, their calendar and what they state."""
