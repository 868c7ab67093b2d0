"""An analysis written out, as text and as HTML."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from html import escape
from itertools import pairwise
from textwrap import indent
from typing import NamedTuple

from fstlearn.base.reports import format_html, format_text
from fstlearn.base.tables.columns import count_of
from fstlearn.grammar import Mismatch
from fstlearn.induction.findings import UNCHANGED, Derivations, Ordering
from fstlearn.induction.notation import ERASE_BOUNDARIES
from fstlearn.lexicon.copying import without_shared_ends
from fstlearn.lexicon.irregular import changed_like
from fstlearn.lexicon.morphophonology import Morphophonology
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.lexicon.trust import HeldOutCells, PredictedForm, Support
from fstlearn.rules import derive
from fstlearn.segments import Word

_RIVAL_FORMS_SHOWN = 6
_WORDS_IN_A_TABLE = 5
_WORDS_SHOWN = 3
_SUPPLETIVE_LIKENESS = 0.4

Sections = dict[str, Sequence[Sequence[str]]]


class Rival(NamedTuple):
    """Another analysis that derives the same words at nearly the same length.

    `lexicon` has only the underlying forms that differ, and `rules` has all the rules in order.
    """

    extra_bits: float
    lexicon: tuple[tuple[str, str], ...]
    rules: tuple[str, ...]


def spelt(analysis: Morphophonology, word: Word | None) -> str:
    """Write a word as the data does."""
    if word is None:
        return "(no output)"
    return analysis.paradigms.alphabet.join(word, spaced=True) or "∅"


def rule_lines(analysis: Morphophonology) -> list[str]:
    """Return the rules, but for the erasing of boundaries, which goes without saying."""
    system = analysis.phonology.cascade.rules
    blocks = () if system is None else system.blocks
    return [block.in_one_line() for block in blocks if block != ERASE_BOUNDARIES]


def as_text(parts: Sections) -> str:
    """Return the sections of an analysis under their titles."""
    return "\n\n".join(_indented(title, format_text(rows)) for title, rows in parts.items())


def as_html(parts: Sections) -> str:
    """Return the same sections as tables."""
    tables = ((escape(title), format_html([(), *rows])) for title, rows in parts.items())
    return "\n".join(f"<h4>{title}</h4>\n{table}" for title, table in tables)


def derivations(
    analysis: Morphophonology, words: Sequence[Morphemes], numbered: bool = False
) -> Derivations:
    """Return a column for each word, with the form after each rule that changes it."""
    system = analysis.phonology.cascade.rules
    labels = [f"rule {n}" if numbered else rule for n, rule in enumerate(rule_lines(analysis), 1)]
    columns = [["", "underlying", *labels, "surface"]]
    for names in words:
        word, steps = analysis.underlying(names), []
        if system is not None:
            changes = zip(system.blocks, pairwise([word, *derive(system, word)]), strict=True)
            steps = [
                UNCHANGED if before == after else spelt(analysis, after)
                for block, (before, after) in changes
                if block != ERASE_BOUNDARIES
            ]
        surface = spelt(analysis, analysis.phonology(word))
        columns.append(["-".join(names), f"/{spelt(analysis, word)}/", *steps, f"[{surface}]"])
    return Derivations(tuple(zip(*columns, strict=True)))


def derivations_by_stem(analysis: Morphophonology) -> str:
    """Return every word's derivation, a few words of one stem to a table."""
    stems = analysis.stems
    families: dict[Morphemes, dict[Morphemes, None]] = {}
    for names, _ in analysis.paradigms.words:
        families.setdefault(tuple(name for name in names if name in stems), {})[names] = None
    tables = [
        str(derivations(analysis, list(family)[start : start + _WORDS_IN_A_TABLE], numbered=True))
        for family in families.values()
        for start in range(0, len(family), _WORDS_IN_A_TABLE)
    ]
    return _indented("Derivations", "\n\n".join(tables))


def predictions(analysis: Morphophonology, predicted: Sequence[PredictedForm]) -> str:
    """Return the form of each gap in the data, how like cells fared, and any reasons for doubt."""
    rows = []
    for names, form, rivals, weak_rules, is_stem_irregular, right, tested in predicted:
        doubts = ["or " + ", ".join(spelt(analysis, x) for x in rivals)] * bool(rivals)
        doubts += [f"by weak rule {number}" for number in weak_rules]
        doubts += ["the stem has exceptions"] * is_stem_irregular
        like = f"{right} of {tested} like it held out right" if tested else "none like it held out"
        rows.append(("-".join(names), spelt(analysis, form), like, "; ".join(doubts)))
    return _indented("Predictions", format_text(rows) or "none: the paradigms have no gaps")


def _indented(title: str, body: str) -> str:
    return f"{title}\n{indent(body, '  ')}"


def sections(
    analysis: Morphophonology,
    support: Sequence[Support],
    held_out: HeldOutCells | None,
    orderings: Sequence[Ordering],
    exceptions: Sequence[Mismatch],
    rivals: Sequence[Rival],
    notes: Sequence[str],
) -> Sections:
    """Return the rows of the lexicon and the rules, and of the other sections that have any."""
    rules = rule_lines(analysis)
    parts: Sections = {
        "Lexicon": [(m, f"/{spelt(analysis, form)}/") for m, form in analysis.lexicon.items()],
        "Rules": [(f"{n}.", x.rule, _evidence(x)) for n, x in enumerate(support, 1)] or [("none",)],
        "Held-out cells": list(_held_out(analysis, held_out)) if held_out else [],
        "Orderings that matter": [(str(ordering),) for ordering in orderings],
        "Exceptions": list(_exceptions(analysis, exceptions)),
        "Rivals that fit as well": [row for rival in rivals for row in _differences(rival, rules)],
        "Notes": [(f"Fixed: {', '.join(analysis.fixed)}",)] * bool(analysis.fixed)
        + [(note,) for note in notes],
    }
    return {title: rows for title, rows in parts.items() if rows}


def _evidence(support: Support) -> str:
    """It is a comment, so that the line can be pasted into a rule file."""
    if not support.words:
        return "% no word of the data needs it"
    # One word of each stem says more than all the words of one.
    shown = support.words[:: len(support.words) // _WORDS_SHOWN or 1][:_WORDS_SHOWN]
    names = ", ".join(map("-".join, shown)) + ", …" * (len(shown) < len(support.words))
    counts = f"{count_of(len(support.words), 'word')} of {count_of(support.stems, 'stem')}"
    only = f", only with {support.only_with}" if support.only_with and not support.is_weak else ""
    return f"% {'WEAK: ' * support.is_weak}{counts}{only}: {names}"


def _held_out(analysis: Morphophonology, held_out: HeldOutCells) -> Iterator[tuple[str]]:
    how = (
        "each predicted by a new search without it"
        if held_out.is_relearned
        else "each predicted by these rules refitted without it; a new search may do worse"
    )
    yield (f"{held_out}, {how}" if held_out.cells else str(held_out),)
    for names, form, actual in held_out.misses[:_WORDS_SHOWN]:
        yield (f"{'-'.join(names)} is {spelt(analysis, form)}, not {spelt(analysis, actual)}",)
    if (more := len(held_out.misses) - _WORDS_SHOWN) > 0:
        yield (f"and {more:,} more",)


def _exceptions(analysis: Morphophonology, exceptions: Sequence[Mismatch]) -> Iterator[list[str]]:
    """Name suppletion, a stem's other form, and a change that several stems share."""
    changes = [(*without_shared_ends([actual or (), form]),) for _, form, actual in exceptions]
    stems: dict[tuple[Word, ...], Counter[str]] = {change: Counter() for change in changes}
    for (names, *_), change in zip(exceptions, changes, strict=True):
        stems[change].update(analysis.stems.intersection(names))
    wrong = {names for names, *_ in exceptions}
    regular = {analysis.frame(x) for x, _ in analysis.paradigms.words if wrong and x not in wrong}
    for exception, (old, new) in zip(exceptions, changes, strict=True):
        (names, form, actual), sharing, kinds = exception, stems[old, new], []
        for stem in (stem for stem in names if sharing[stem] > 1):
            if other := changed_like(exception, analysis.lexicon[stem]):
                kind = "stem alternant" if _alike(other, analysis.lexicon[stem]) else "suppletive"
                kinds.append(f"{kind} /{spelt(analysis, other)}/")
        if len(sharing) > 1 and analysis.frame(names) in regular:
            rule = f"{spelt(analysis, old)} -> {spelt(analysis, new)}"
            kinds.append(f"minor rule {rule}, for {len(sharing):,} stems only")
        kinds += ["suppletive"] * (not kinds and not _alike(actual or (), form))
        row = ["-".join(names), spelt(analysis, form), f"the rules give {spelt(analysis, actual)}"]
        yield row + ["; ".join(kinds)] * bool(kinds)


def _alike(first: Word, second: Word) -> bool:
    return SequenceMatcher(None, first, second).ratio() > _SUPPLETIVE_LIKENESS


def _differences(rival: Rival, rules: Sequence[str]) -> Iterator[tuple[str, str]]:
    lines = [f"with     {rule}" for rule in rival.rules if rule not in rules]
    lines += [f"without  {rule}" for rule in rules if rule not in rival.rules]
    if rival.lexicon:
        forms = [f"{name} /{form}/" for name, form in rival.lexicon[:_RIVAL_FORMS_SHOWN]]
        rest = len(rival.lexicon) - len(forms)
        lines.append("with     " + ", ".join(forms) + (f" and {rest} more" if rest else ""))
    for index, line in enumerate(lines):
        yield "" if index else f"{rival.extra_bits:+.1f} bits", line
