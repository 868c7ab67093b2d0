"""Archiphonemes: `{a,e}` is a segment with just the values that a and e share."""


def archiphoneme(*members: str) -> str:
    """Return the symbol for what some segments have in common."""
    return "{" + ",".join(members) + "}"


def members_of(symbol: str) -> list[str]:
    """Return the segments that an archiphoneme stands for, and none for any other symbol."""
    members = symbol[1:-1].split(",")
    return members if len(members) > 1 and all(members) and symbol == archiphoneme(*members) else []
