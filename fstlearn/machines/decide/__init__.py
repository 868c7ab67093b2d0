"""Deciding whether a machine is a function, and whether it can be made deterministic."""
