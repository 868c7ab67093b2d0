"""Finite tableaux: ranking, weighting and typology."""
