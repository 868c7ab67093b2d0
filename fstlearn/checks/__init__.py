"""Exact verdicts on a machine, with witnesses: `verify` for one, and `equivalent` for two."""

from fstlearn.checks.equivalence import equivalent
from fstlearn.checks.report import PROPERTIES, Verification, verify
from fstlearn.checks.results import Contexts, Divergence, Verdict

__all__ = [
    "PROPERTIES",
    "Contexts",
    "Divergence",
    "Verdict",
    "Verification",
    "equivalent",
    "verify",
]
