"""Candidate sets as machines, and the optima and contenders among their paths."""
