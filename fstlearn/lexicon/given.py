"""What the user has fixed: some underlying forms, and some rules."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike
from fstlearn.base.tables import read_table
from fstlearn.grammar import Grammar
from fstlearn.induction.notation import ERASE_BOUNDARIES
from fstlearn.induction.ordered.trusted import read_trusted
from fstlearn.lexicon.paradigms import Paradigms
from fstlearn.rules import RuleSystem
from fstlearn.rules.rule import NOTHING
from fstlearn.segments import BOUNDARY, Alphabet, Word, WordLike, normalize
from fstlearn.segments.words import lookalike

_HEADINGS = ("lexicon", "morpheme", "morphemes", "name", "stem", "gloss")


@dataclass(frozen=True)
class Given:
    """Underlying forms and ordered rules that an analysis must have."""

    lexicon: Mapping[str, Word] = field(default_factory=dict)
    trusted: RuleSystem | None = None

    @classmethod
    def of(
        cls,
        paradigms: Paradigms,
        lexicon: Mapping[str, WordLike] | PathLike | None,
        trusted: Grammar | PathLike | None,
    ) -> "Given":
        """Read the options of those names.

        Raises:
            FstlearnError: A file cannot be read, a morpheme is in no word, or a rule is optional.
        """
        if isinstance(lexicon, str | os.PathLike):
            forms = _read_lexicon(lexicon, paradigms)
        elif isinstance(lexicon, Mapping | None):
            forms = dict(_entry(*entry, paradigms) for entry in (lexicon or {}).items())
        else:
            raise FstlearnError("lexicon must be a file, or a mapping such as {'PL': 'z'}.")
        if trusted is None:
            return cls(forms)
        system = read_trusted(trusted, paradigms.given_features)
        # Boundaries are erased last in any case, and learned rules may still need them.
        blocks = system.blocks[: -1 if system.blocks[-1:] == (ERASE_BOUNDARIES,) else None]
        return cls(forms, replace(system, blocks=blocks))


def _read_lexicon(path: PathLike, paradigms: Paradigms) -> dict[str, Word]:
    table, forms = read_table(path), dict[str, Word]()
    for index, row in enumerate(table.rows):
        # An analysis prints its lexicon with spaces between the columns.
        name, *rest = row.cells if len(row.cells) > 1 else row.cell(0).split(maxsplit=1)
        if not index and name.lower() in _HEADINGS and name not in paradigms.morphemes:
            continue
        try:
            if not (rest and rest[0]):
                raise FstlearnError(f"{name} has no form. For an empty one, write {NOTHING}.")
            name, form = _entry(name, rest[0], paradigms)
            if forms.setdefault(name, form) != form:
                raise FstlearnError(f"{name} has two forms. Keep one.")
        except FstlearnError as error:
            raise FstlearnError(f"{table.place(row)}: {error}") from None
    return forms


def _entry(name: object, form: object, paradigms: Paradigms) -> tuple[str, Word]:
    """Return a morpheme and its segments, given a form that may be written as /-z/."""
    if not isinstance(name, str) or (name := normalize(name)) not in paradigms.morphemes:
        hint = suggest(str(name), paradigms.morphemes)
        raise FstlearnError(f"{name!r} has a fixed form, but is in none of the words.{hint}")
    heard = paradigms.alphabet
    if isinstance(form, str):
        text = normalize(form).strip().strip("/").strip(f" -{BOUNDARY}")
        known = Alphabet.discover([text], {*heard, *(paradigms.given_features or ())})
        form = () if text in ("", NOTHING) else known.split(text)
    if not isinstance(form, tuple | list) or not all(isinstance(x, str) and x for x in form):
        raise FstlearnError(f"The form of {name} must be text, or a tuple of segments.")
    if BOUNDARY in form:
        raise FstlearnError(f"The form of {name} has a {BOUNDARY}. Give one morpheme.")
    segments = map(normalize, form)
    return name, tuple(
        lookalike(s) if s not in heard and lookalike(s) in heard else s for s in segments
    )
