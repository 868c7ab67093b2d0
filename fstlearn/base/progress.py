"""Progress on standard error. It shows on a terminal only, once a job has taken a second."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")


def progress_bar(
    total: float | None, unit: str = "", *, shown: bool = True, done: int = 0
) -> "tqdm[Any]":
    """Return a bar to `update`. With no unit, it shows the share of a budget that is spent."""
    layout = None if unit else "{percentage:3.0f}% of budget |{bar}| {elapsed}{postfix}"
    return _bar(None, unit, shown, total=total, initial=done, bar_format=layout)


def with_progress(items: Iterable[Item], unit: str, *, shown: bool = True) -> Iterable[Item]:
    """Yield the items, and count them on a bar."""
    return _bar(items, unit, shown)


def _bar(items: Iterable[Any] | None, unit: str, shown: bool, **options: Any) -> "tqdm[Any]":
    from tqdm import tqdm

    disable = None if shown else True
    return tqdm(items, unit=f" {unit}", disable=disable, leave=False, delay=1, **options)
