"""Where an output segment stands in its syllable, and where that syllable stands in its foot."""

from enum import IntEnum
from typing import NamedTuple

DOT = "."
OPEN_FOOT, CLOSE_FOOT = "(", ")"
# What a written form may show of its hidden structure.
STRUCTURE = (DOT, OPEN_FOOT, CLOSE_FOOT)


class Role(IntEnum):
    """A segment's place in its syllable."""

    NONE = 0
    ONSET = 1
    NUCLEUS = 2
    CODA = 3


class FootPlace(NamedTuple):
    """A syllable's place in a foot of one or two syllables. With neither edge, it is in none."""

    initial: bool = False
    final: bool = False
    is_head: bool = False
    in_head_foot: bool = False

    @property
    def is_footed(self) -> bool:
        """Whether the syllable is in a foot."""
        return self.initial or self.final

    @property
    def stress(self) -> int:
        """1 for main stress, 2 for secondary stress, and 0 for none."""
        return self.is_head * (2 - self.in_head_foot)


FOOT_PLACES = (
    FootPlace(),
    *(
        FootPlace(initial, final, is_head, in_head_foot)
        for in_head_foot in (True, False)
        for initial, final in ((True, False), (False, True), (True, True))
        for is_head in (True, False)
        if is_head or initial != final
    ),
)


class Prosody(NamedTuple):
    """A segment's role. A nucleus speaks for its syllable, if GEN builds feet or weighs it."""

    role: Role = Role.NONE
    foot: FootPlace | None = None
    heavy: bool | None = None

    @property
    def features(self) -> dict[str, bool]:
        """The values that constraints see."""
        values = {role.name.lower(): role == self.role for role in Role if role and self.role}
        if foot := self.foot:
            values |= {
                "footed": foot.is_footed,
                "footinitial": foot.initial,
                "footfinal": foot.final,
                "headfoot": foot.in_head_foot,
                "stress": foot.is_head,
                "primary": foot.stress == 1,
            }
        return values if self.heavy is None else values | {"heavy": self.heavy}


def opens_syllable(previous: Role, role: Role) -> bool:
    """Say whether a syllable boundary lies between two segments with these roles."""
    return previous in (Role.NUCLEUS, Role.CODA) and role in (Role.ONSET, Role.NUCLEUS)
