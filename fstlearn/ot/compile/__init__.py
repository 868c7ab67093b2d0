"""Candidate sets as machines: optima, contenders and compiled grammars."""
