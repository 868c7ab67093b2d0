"""Errors that know which part of a system they are about, so that a file can give the line."""

from collections.abc import Iterator
from contextlib import contextmanager

from fstlearn.base.errors import BudgetError, FstlearnError


class DefinitionError(FstlearnError):
    """A mistake in a system. `keys` lead to it, as in ("constraints", "Onset")."""

    keys: tuple[str, ...] = ()


@contextmanager
def defining(*keys: str) -> Iterator[None]:
    """Name the part of the system in any error that its definition causes."""
    try:
        yield
    except DefinitionError:
        raise
    except FstlearnError as error:
        part = f"constraint {keys[1]}" if keys[:-1] == ("constraints",) else ".".join(keys)
        kind = BudgetError if isinstance(error, BudgetError) else DefinitionError
        placed = kind(f"{part}: {error}")
        vars(placed).update(keys=keys)
        raise placed from None
