"""Compiling a loop with Numba. Importing Numba takes half a second, so it waits until a call."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])

_loaded: dict[Callable[..., object], Any] = {}


def compiled(function: Function, *, inline: bool = False) -> Function:
    """Return a function's compiled version, which other compiled functions can call too."""
    if function not in _loaded:
        from numba import njit

        options = {"inline": "always" if inline else "never"}
        try:
            _loaded[function] = njit(cache=True, **options)(function)
        except RuntimeError:
            # Numba found nowhere to write its cache, as in a read-only install with no home.
            _loaded[function] = njit(**options)(function)
    return cast(Function, _loaded[function])


def inlined(function: Function) -> Function:
    """Return a compiled function that is written into each of its compiled callers."""
    return compiled(function, inline=True)


def is_loaded(function: Callable[..., object]) -> bool:
    """Say whether a function's compiled version has been asked for, and so costs no more."""
    return function in _loaded
