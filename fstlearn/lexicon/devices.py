"""Infixes, reduplicants and meaningful metathesis, as rules that come before the phonology.

Each is a symbol in the lexicon, <um>, RED or MET, which its rules spell out in the stem. They are
found by taking each inflection's forms apart, against the stems' shortest forms.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import count, islice, product
from statistics import fmean
from types import MappingProxyType
from typing import NamedTuple

from fstlearn.lexicon.inflection.operations import (
    C1,
    C2,
    PLACES,
    SLOTS,
    V2,
    VOWELS,
    Exponence,
    Operation,
    has_slots,
    is_reduplicant,
    is_vowel,
)
from fstlearn.lexicon.inflection.parsing import Triple, parse
from fstlearn.lexicon.inflection.wording import exponent_name
from fstlearn.lexicon.paradigms import Morphemes, Paradigms
from fstlearn.machines.onward import common_prefix
from fstlearn.segments import BOUNDARY, Word, quote

STEMS_COMPARED, _MOST_INFLECTIONS = 60, 50
# A device must make so many words, from stems with so many different edges, and this share of all.
_LEAST_WORDS, _LEAST_EDGES, _LEAST_SHARE = 4, 3, 0.8
_PARSES = 3
_NEAR_THE_EDGE = "", "C*", "."
_INFIX_PLACES = [place for place in PLACES if place and set(place) <= set("CV*. ")]
_FIRST_CONSONANT, _PROBE_CONSONANTS, _PROBE_VOWELS = 0x4E00, "bcdfghjklmnp", "AEIOUY"
UNHEARD = "?"
# A copy of the last syllable but one, as in Samoan. Which consonant is its onset depends on whether
# the last has one, so no one word's parse would serve the others.
_PENULT = {False: Operation(True, ". .", "", C2 + V2), True: Operation(True, ".", "", C1 + V2)}
_LONGEST_PROBE = len(_PROBE_VOWELS)

# The morphemes before a stem, and those after it.
Surroundings = tuple[Morphemes, Morphemes]
FormsByCell = dict[Surroundings, dict[str, Word]]


class Letters:
    """One letter for each segment, a vowel for a vowel, since operations work on strings."""

    def __init__(self, paradigms: Paradigms) -> None:
        table = paradigms.features
        self.feature = syllabic = table.vowel_feature
        vowels, consonants = iter(VOWELS), map(chr, count(_FIRST_CONSONANT))
        self.letters = {
            segment: next(
                vowels if syllabic and table[segment][syllabic] == "+" else consonants, ""
            )
            for segment in paradigms.alphabet
        }
        self.segments = {letter: segment for segment, letter in self.letters.items()}
        self.are_enough = syllabic is not None and "" not in self.segments

    def of(self, word: Word) -> str:
        """The rules may have made a segment that no form has, which then counts as a consonant."""
        return "".join(self.letters.get(segment, UNHEARD) for segment in word)

    def word(self, text: str) -> Word:
        return tuple(self.segments.get(letter, letter) for letter in text)


class Device(NamedTuple):
    """An inflection's infix, reduplicant or metathesis, and any plain affix on the other side.

    `shapes` has the operation for stems with a consonant at that edge, or `depth` letters in from
    it, and for those with a vowel there. It makes `share` of the inflection's words from their
    bases, less any `base_affixes`.
    """

    frame: Surroundings
    shapes: dict[bool, Operation]
    other_affix: str
    share: float = 0.0
    base_affixes: Mapping[str, Word] = MappingProxyType({})
    depth: int = 0

    def operation_on(self, inwards: str) -> Operation:
        """Return the operation for a stem, which is read from the device's edge."""
        return self.shapes[any(map(is_vowel, inwards[self.depth : self.depth + 1]))]

    @property
    def names(self) -> Morphemes:
        return sum(self.frame, ())

    @property
    def from_end(self) -> bool:
        return self.shapes[False].from_end

    @property
    def follows(self) -> bool:
        """Whether its morpheme is after the stem. That may not be the edge that it counts from."""
        return self.from_end if all(self.frame) else bool(self.frame[1])


def find_devices(columns: FormsByCell, letters: Letters) -> Iterator[Device]:
    for frame, base in against_bases(columns, letters):
        affixes = _shared_affixes(base, columns[base])
        for lost in ({}, affixes) if any(affixes.values()) else ({},):
            if found := _device(
                frame, without_affixes(base, columns[base], lost), columns[frame], letters
            ):
                yield found._replace(base_affixes=lost)
                break


def _shared_affixes(frame: Surroundings, forms: Mapping[str, Word]) -> dict[str, Word]:
    """Return what all of an inflection's forms begin or end with, by the morpheme on that side."""
    return {
        name: reduce(common_prefix, (form[::step] for form in forms.values()))[::step]
        for names, step in zip(frame, (1, -1), strict=True)
        for name in names[:1]
    }


def without_affixes(
    frame: Surroundings, forms: Mapping[str, Word], affixes: Mapping[str, Word]
) -> dict[str, Word]:
    before, after = (sum(len(affixes.get(name, ())) for name in names) for names in frame)
    return {stem: form[before : len(form) - after] for stem, form in forms.items()}


def against_bases(
    columns: FormsByCell, letters: Letters
) -> Iterator[tuple[Surroundings, Surroundings]]:
    """Yield each inflection whose affixes no other has, with that of the stems' shortest forms."""
    if not 1 < len(columns) <= _MOST_INFLECTIONS or not letters.are_enough:
        return
    base = _base(columns, letters)
    uses = Counter(name for before, after in columns for name in before + after)
    for frame in columns:
        if frame != base and all(uses[name] == 1 for name in sum(frame, ())):
            yield frame, base


def _base(columns: FormsByCell, letters: Letters) -> Surroundings:
    """Of the inflections with about the shortest stems, return the one most often inside others."""
    lengths = {frame: fmean(map(len, forms.values())) for frame, forms in columns.items()}
    stems = {
        x: lengths[x] - sum(map(len, _shared_affixes(x, columns[x]).values())) for x in columns
    }

    def inside(frame: Surroundings) -> int:
        return sum(
            letters.of(form) in letters.of(other[stem])
            for stem, form in islice(columns[frame].items(), STEMS_COMPARED)
            for other in columns.values()
            if other is not columns[frame] and stem in other
        )

    short = [frame for frame in columns if stems[frame] < min(stems.values()) + 1]
    return min(short, key=lambda frame: (-inside(frame), lengths[frame]))


def columns_of(paradigms: Paradigms) -> FormsByCell:
    stems = set(paradigms.slots[0])
    columns: FormsByCell = defaultdict(dict)
    for names, form in paradigms.words:
        if (at := next((n for n, name in enumerate(names) if name in stems), None)) is None:
            return {}
        columns[names[:at], names[at + 1 :]].setdefault(names[at], form)
    return columns


def _device(
    frame: Surroundings, bases: Mapping[str, Word], forms: Mapping[str, Word], letters: Letters
) -> Device | None:
    """Return the device that makes nearly all of an inflection's forms, if any."""
    stems = islice((stem for stem in forms if bases.get(stem)), STEMS_COMPARED)
    words = [Triple(letters.of(bases[stem]), "", letters.of(forms[stem])) for stem in stems]
    if len(words) < _LEAST_WORDS or not any(frame):
        return None
    usual = (x for x, uses in Counter(parse(words)).most_common(_PARSES) if uses >= _LEAST_WORDS)
    devices = [device for x in usual for device in _readings(frame, x)]
    copies = [x.shapes[False] for x in devices if is_reduplicant(x.shapes[False].new)]
    fitted = [_fitted(device, copies, words) for device in devices]
    found = (_if_usual(x, words) for x in (*fitted, Device(frame, _PENULT, "", depth=1)))
    return max(filter(None, found), key=lambda device: device.share, default=None)


def _readings(frame: Surroundings, exponence: Exponence) -> Iterator[Device]:
    """Yield the devices that a word's operations may be."""
    found = [o for o in exponence.operations if o.old or o.new]
    special = list(filter(_is_nonconcatenative, found))
    if len(special) != 1:
        return
    first, others = special[0], [o for o in found if o not in special]
    if others and not all(frame):
        return
    if any(o.old or o.place or has_slots(o.new) or o.from_end == first.from_end for o in others):
        return
    yield Device(frame, {False: first}, "".join(o.new for o in others))
    # Each word's parse has the place that is simplest for it, which may not serve them all.
    for from_end, place in product((False, True), _INFIX_PLACES):
        if not others and not has_slots(first.new):
            yield Device(frame, {False: first._replace(from_end=from_end, place=place)}, "")


def _is_nonconcatenative(operation: Operation) -> bool:
    """A copied vowel is harmony and a consonant doubled at an edge assimilation, so neither is."""
    from_end, place, old, new = operation
    if old:
        return has_slots(old) and old == new[::-1]
    copies = [x in SLOTS and not is_vowel(x) for x in new[:: -1 if from_end else 1]]
    return is_reduplicant(new) or (len(new) > 1 or any(copies) if place else any(copies[:-1]))


def _fitted(device: Device, copies: list[Operation], words: list[Triple]) -> Device:
    """Return a device with its shape for stems with a vowel at the edge."""
    operation, edge = device.shapes[False], -1 if device.from_end else 0
    rivals = [operation]
    if not operation.old and operation.place in _NEAR_THE_EDGE:
        # Before a vowel an infix is a prefix, and a reduplicant has no consonant to copy.
        bare = "".join(x for x in operation.new if x not in SLOTS or is_vowel(x))
        rivals.append(operation._replace(place="", new=bare))
    opening = [word for word in words if is_vowel(word.lemma[edge])]
    # A copy of the last syllable has a coda only if the stem does.
    alike = [x for x in copies if operation in copies and x[:2] == operation[:2]]
    device.shapes[True] = max(
        rivals[:: 1 if opening or operation.from_end else -1] + alike,
        key=lambda o: sum(
            applied(device._replace(shapes={False: o, True: o}), w.lemma) == w.form for w in opening
        ),
    )
    return device


def _if_usual(device: Device, words: list[Triple]) -> Device | None:
    """Return a device with the share of some words that it makes, if that is nearly all."""
    step = -1 if device.from_end else 1
    right = [word.lemma[::step] for word in words if applied(device, word.lemma) == word.form]
    edges, share = {stem[:2] for stem in right}, len(right) / len(words)
    # What every base has at that edge is an affix, and no part of the stem to go inside or copy.
    is_varied = len(edges) >= _LEAST_EDGES and len({stem[0] for stem in right}) > 1
    is_usual = share >= _LEAST_SHARE and is_varied
    return device._replace(share=share) if is_usual else None


def applied(device: Device, stem: str) -> str | None:
    form = device.operation_on(stem[:: -1 if device.from_end else 1]).apply(stem)
    return form and (device.other_affix + form if device.from_end else form + device.other_affix)


def undone(device: Device, form: str) -> str:
    """Return the stem of a form, or else the form, which is then an exception."""
    affix = device.other_affix
    rest = form.removeprefix(affix) if device.from_end else form.removesuffix(affix)
    stems = sorted(stem for operation in device.shapes.values() for stem in operation.undo(rest))
    return next((stem for stem in stems if stem and applied(device, stem) == form), form)


def symbol_for(device: Device, letters: Letters, taken: list[str]) -> str:
    _, _, old, affix = device.shapes[False]
    name = "MET" if old else "RED" if has_slots(affix) else f"<{''.join(letters.word(affix))}>"
    numbered = (name + str(n) * (n > 1) for n in count(1))
    return next(s for s in numbered if s not in taken and s not in letters.letters)


def described(device: Device, letters: Letters) -> str:
    if device.shapes == _PENULT:
        return "reduplication of the last syllable but one"
    operation = device.shapes[False]
    spelt = operation._replace(new="".join(letters.word(operation.new)))
    if operation.place:
        return exponent_name(Exponence(inner=(spelt,)))
    edit = spelt.old, spelt.new
    return exponent_name(Exponence(suffix=edit) if spelt.from_end else Exponence(edit))


def device_rules(
    device: Device, symbol: str, stems: Iterable[str], letters: Letters
) -> Iterator[str]:
    """Yield a rule for each shape that stems have at the edge, and one for any other."""
    step = -1 if device.from_end else 1
    if device.follows != device.from_end:
        # The morpheme first moves to the edge that it counts from.
        there = " ".join([quote(symbol), BOUNDARY][::step])
        here = " ".join([BOUNDARY, quote(symbol)][::step])
        yield f"∅ -> {there} / {' '.join(['#', '_', '[]*', quote(symbol)][::step])}"
        yield f"{here} -> ∅ / {' '.join(['_', '#'][::step])}"
    shapes = {
        "".join("CV"[is_vowel(x)] for x in stem[::step][:_LONGEST_PROBE]) for stem in stems if stem
    }
    results = {}
    for shape in sorted(shapes):
        # A stem of letters that all differ shows where each one goes.
        probe = "".join(
            (_PROBE_VOWELS[n] if kind == "V" else _PROBE_CONSONANTS[n])
            for n, kind in enumerate(shape)
        )
        _, place, old, new = device.operation_on(probe)
        operation = Operation(False, place, old[::step], new[::step])
        whole = operation.apply(probe)
        for size in range(1, len(probe) + 1):
            if (part := operation.apply(probe[:size])) and part + probe[size:] == whole:
                results[shape[:size]] = [probe.index(x) if x in probe else x for x in part]
                break
    results[""] = [x for x in device.shapes[False].new[::step] if x not in SLOTS]
    # A stem that the affix only stands beside needs no rule of its own.
    results = {s: x for s, x in results.items() if not s or x != [*results[""], *range(len(s))]}
    for shape, result in sorted(results.items(), key=lambda item: (-len(item[0]), item[0])):
        target = [
            quote(symbol),
            BOUNDARY,
            *(f"[{'+' if kind == 'V' else '-'}{letters.feature}]" for kind in shape),
        ]
        change = [
            quote(letters.segments[x])
            if isinstance(x, str)
            else f"<{len(shape) - x if device.from_end else x + 3}>"
            for x in result
        ]
        yield f"{' '.join(target[::step])} -> {' '.join(change[::step]) or '∅'}"
