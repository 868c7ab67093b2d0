"""Where an output segment stands in its syllable, and where that syllable stands in its foot."""

from typing import NamedTuple

from fstlearn.segments.syllables import DOT, Role

OPEN_FOOT, CLOSE_FOOT = "(", ")"
# What a written form may show of its hidden structure.
STRUCTURE = (DOT, OPEN_FOOT, CLOSE_FOOT)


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
    def stress(self) -> int:
        """1 for primary stress, 2 for secondary stress, and 0 for none."""
        return self.foot.is_head * (2 - self.foot.in_head_foot) if self.foot else 0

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
                "primary": self.stress == 1,
                "secondary": self.stress == 2,
            }
        if self.heavy is not None:
            values |= {"heavy": self.heavy, "light": not self.heavy}
        return values
