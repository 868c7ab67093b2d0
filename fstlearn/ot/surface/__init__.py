"""Learning a ranking from surface forms alone."""
