"""The orders of roles that a template such as (C)V(C) allows."""

import math
import re
from typing import NamedTuple

from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.prosody import Role

_MARGIN = r"((?:C\*?|\(C\))*)"


class InSyllable(NamedTuple):
    """The margin being read, and its length so far. After a nucleus comes a coda of length 0."""

    margin: Role
    length: int


class _Margin(NamedTuple):
    least: int
    most: float

    @classmethod
    def parse(cls, text: str) -> "_Margin":
        most = math.inf if "*" in text else text.count("C")
        return cls(text.count("C") - text.count("(") - text.count("*"), most)

    def longer(self, margin: Role, length: int) -> InSyllable | None:
        if length >= self.most:
            return None
        return InSyllable(
            margin, min(length + 1, self.least) if self.most == math.inf else length + 1
        )


class Template(NamedTuple):
    onset: _Margin
    coda: _Margin

    @classmethod
    def parse(cls, text: str) -> "Template":
        match = re.fullmatch(f"{_MARGIN}V{_MARGIN}", text.replace(" ", ""))
        if not match:
            raise FstlearnError(
                f"Cannot read the template {text!r}. Write one V with C, (C) or C* on either "
                "side, as in (C)V(C)."
            )
        return cls(_Margin.parse(match[1]), _Margin.parse(match[2]))

    def is_complete(self, place: InSyllable) -> bool:
        return not place.margin or (place.margin == Role.CODA and place.length >= self.coda.least)

    def after(self, place: InSyllable, role: Role) -> InSyllable | None:
        if role == Role.NONE:
            return place
        if role == Role.CODA:
            return self.coda.longer(role, place.length) if place.margin == role else None
        if place.margin != Role.ONSET and not self.is_complete(place):
            return None
        length = place.length if place.margin == Role.ONSET else 0
        if role == Role.ONSET:
            return self.onset.longer(role, length)
        return InSyllable(Role.CODA, 0) if length >= self.onset.least else None
