"""Compiling a loop with Numba. Importing Numba takes half a second, so it waits until a call."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])

_loaded: dict[Callable[..., object], Any] = {}


def compiled(function: Function, **options: bool) -> Function:
    """Return a function's compiled version, which other compiled functions can call too."""
    if function not in _loaded:
        from numba import njit

        # Nothing is passed to C as a callback, and a wrapper for that is slow to compile.
        options["no_cfunc_wrapper"] = True
        try:
            _loaded[function] = njit(cache=True, **options)(function)
        except RuntimeError:
            # Numba found nowhere to write its cache, as in a read-only install with no home.
            _loaded[function] = njit(**options)(function)
        _ignore_literals(_loaded[function])
    return cast(Function, _loaded[function])


def _ignore_literals(dispatcher: Any) -> None:
    """Numba would compile a function again for each constant that a compiled caller passes it."""
    from numba import types

    if template := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda arguments, keywords: template(
            tuple(map(types.unliteral, arguments)), keywords
        )


def inlined(function: Function) -> Function:
    """Return a compiled function that is written into each of its compiled callers."""
    from numba import njit

    return cast(Function, njit(inline="always")(function))


def allocation_free(function: Function) -> Function:
    """Return the compiled version of a function that makes no array.

    It does not count references to arrays, which in a short loop takes longer than the loop.
    """
    return compiled(function, _nrt=False)


def inner(function: Function) -> Function:
    """Return an `allocation_free` function that only compiled ones call, so it compiles sooner."""
    return compiled(function, _nrt=False, no_cpython_wrapper=True)


def inner_inlined(function: Function) -> Function:
    """Return an `inner` function that LLVM inlines. Unlike an `inlined` one, it is typed once."""
    return compiled(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def is_loaded(function: Callable[..., object]) -> bool:
    """Say whether a function's compiled version has been asked for, and so costs no more."""
    return function in _loaded
