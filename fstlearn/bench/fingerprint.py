"""A digest of a learner's code and settings that is the same in every process.

A resumed sweep must not take an edited learner's old results. A pickle will not do: it names an
importable function without its code, and holds a notebook cell's changing file name.
"""

import hashlib
import inspect
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib


def fingerprint(value: object) -> str:
    """Return a digest that covers what a function uses from its own module, but not from others."""
    inner = value.func if isinstance(value, partial) else value
    walk = _Describer(getattr(inner, "__module__", None))
    return hashlib.sha256(repr(walk.describe(value)).encode()).hexdigest()


class _Describer:
    def __init__(self, module: str | None) -> None:
        self._module = module
        self._seen: dict[int, object] = {}

    def describe(self, value: Any) -> object:
        if value is None or isinstance(value, str | bytes | int | float):
            return value
        if isinstance(value, set | frozenset):
            return sorted(repr(self.describe(item)) for item in value)
        if isinstance(value, tuple):
            return [self.describe(item) for item in value]
        if id(value) in self._seen:
            return "again"
        self._seen[id(value)] = value
        if (parts := self._parts(value)) is not None:
            return self.describe(parts)
        with suppress(Exception):
            return joblib.hash(value)
        return type(value).__qualname__

    def _parts(self, value: Any) -> tuple[Any, ...] | None:
        """Return what a value is made of, or None if its pickle will describe it."""
        if isinstance(value, list | dict):
            return tuple(value.items() if isinstance(value, dict) else value)
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, ModuleType):
            return (value.__name__,)
        if inspect.ismethod(value):
            return value.__func__, value.__self__
        if hasattr(value, "__wrapped__") and not isinstance(value, FunctionType):
            return (value.__wrapped__,)
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or () if cell != type(cell)()]
            used = _names(value.__code__) if value.__module__ == self._module else []
            names = [(name, value.__globals__.get(name)) for name in used]
            return value.__code__, value.__defaults__, value.__kwdefaults__, cells, names
        if isinstance(value, type) and value.__module__ == self._module:
            members = vars(value).items()
            own = [(n, m) for n, m in members if not n.startswith(("__", "_abc")) or callable(m)]
            return value.__bases__, own
        if type(value).__module__ == self._module and hasattr(value, "__dict__"):
            return type(value), vars(value)
        return None


def _names(code: CodeType) -> list[str]:
    inner = [name for item in code.co_consts if isinstance(item, CodeType) for name in _names(item)]
    return [*code.co_names, *inner]
