"""Infixes, reduplicants and meaningful metathesis, as rules that come before the phonology.

Each is a symbol in the lexicon, <um>, RED or MET, which its rules spell out in the stem. They are
found by taking each inflection's forms apart, against the stems' shortest forms.
The other inflections are analysed as usual, and again with these if that leaves them wrong.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce
from itertools import count, islice, product
from statistics import fmean
from types import MappingProxyType
from typing import NamedTuple

from fstlearn.grammar import Mismatch
from fstlearn.induction.notation import ERASE_BOUNDARIES
from fstlearn.lexicon.analysis import Analysis, compile_phonology
from fstlearn.lexicon.copying import copied_forms, copying_affixes
from fstlearn.lexicon.given import Given
from fstlearn.lexicon.inflection.operations import (
    PLACES,
    SLOTS,
    VOWELS,
    Exponence,
    Operation,
    has_slots,
    is_reduplicant,
    is_vowel,
)
from fstlearn.lexicon.inflection.parsing import Triple, parse
from fstlearn.lexicon.inflection.wording import exponent_name
from fstlearn.lexicon.morphophonology import COPY, Morphophonology
from fstlearn.lexicon.paradigms import Morphemes, Paradigms
from fstlearn.lexicon.trust import HeldOutCells
from fstlearn.lexicon.unstated import unstated_pattern
from fstlearn.machines.onward import common_prefix
from fstlearn.rules import RuleSystem, parse_rules
from fstlearn.segments import BOUNDARY, Word, quote

_STEMS_COMPARED, _MOST_INFLECTIONS = 60, 50
# A device must make so many words, from stems with so many different edges, and this share of all.
_LEAST_WORDS, _LEAST_EDGES, _LEAST_SHARE = 4, 3, 0.8
_LEAST_SOUND_CHANGES, _PARSES = 2, 3
_NEAR_THE_EDGE = "", "C*", "."
_INFIX_PLACES = [place for place in PLACES if place and set(place) <= set("CV*. ")]
_FIRST_CONSONANT, _PROBE_CONSONANTS, _PROBE_VOWELS = 0x4E00, "bcdfghjklmnp", "AEIOUY"
_UNHEARD = "?"
_LONGEST_PROBE = len(_PROBE_VOWELS)

# The morphemes before a stem, and those after it.
_Surroundings = tuple[Morphemes, Morphemes]
_FormsByCell = dict[_Surroundings, dict[str, Word]]
# An inflection, what it is in words, and any affix that it has.
_Unstated = tuple[_Surroundings, str, Word]


class _Letters:
    """One letter for each segment, a vowel for a vowel, since operations work on strings."""

    def __init__(self, paradigms: Paradigms) -> None:
        table = paradigms.features
        syllabic = table.find_feature("syllabic")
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
        return "".join(self.letters.get(segment, _UNHEARD) for segment in word)

    def word(self, text: str) -> Word:
        return tuple(self.segments.get(letter, letter) for letter in text)


class _Device(NamedTuple):
    """An inflection's infix, reduplicant or metathesis, and any plain affix on the other side.

    `shapes` has the operation for stems with a consonant at that edge, and for those with a vowel.
    It makes `share` of the inflection's words from their bases, less any `base_affixes`.
    """

    frame: _Surroundings
    shapes: dict[bool, Operation]
    other_affix: str
    share: float = 0.0
    base_affixes: Mapping[str, Word] = MappingProxyType({})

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


def with_devices(
    paradigms: Paradigms, given: Given, learn: Callable[[Paradigms, Given], Analysis]
) -> Analysis:
    """Return what `learn` does, but with any infixes, reduplicants and copies of the stem."""
    columns, letters = _columns(paradigms), _Letters(paradigms)
    devices = [x for x in _devices(columns, letters) if given.lexicon.keys().isdisjoint(x.names)]
    # A stem of two syllables may be copied whole, and longer ones in part.
    copying = [
        affixes
        for affixes, share in copying_affixes(paradigms)
        if given.lexicon.keys().isdisjoint(affixes)
        and not any(x.share > share and affixes[0] in x.names for x in devices)
    ]
    names = {name for affixes in copying for name in affixes}
    devices = [device for device in devices if names.isdisjoint(device.names)]
    names.update(name for device in devices for name in device.names)
    unstated = list(_unstated(columns, letters, {*names, *given.lexicon}))
    names.update(name for frame, *_ in unstated for name in sum(frame, ()))
    if not names:
        return learn(paradigms, given)

    rest = replace(paradigms, words=tuple(w for w in paradigms.words if names.isdisjoint(w[0])))
    left = [frame for frame in columns if names.isdisjoint(sum(frame, ()))]
    if len(left) != 1 or given != Given() or not (devices or unstated):
        plain = learn(rest, given)
    else:
        table = paradigms.features.restrict(paradigms.alphabet).covering([BOUNDARY])
        phonology = compile_phonology(RuleSystem((ERASE_BOUNDARIES,), table), rest)
        affixes = {name: x for device in devices for name, x in device.base_affixes.items()}
        lexicon = dict.fromkeys(rest.morphemes, ()) | _stems(left[0], columns[left[0]], affixes)
        plain = Analysis(lexicon | affixes, phonology, rest)
    joined = partial(_joined, paradigms, given, letters, devices, copying, unstated)
    first = joined(plain, {})
    wrong = {x.input for x in first.exceptions}
    made = dict(_made_stems(first, devices, letters))
    if len(wrong & made.keys()) < _LEAST_SOUND_CHANGES:
        return first
    # The devices feed rules that the other inflections do not show, as d -> r in darating.
    more = [(made[names][0], form) for names, form in paradigms.words if names in made]
    known = {name: first.lexicon.get(name, stem) for names, stem in made.values() for name in names}
    known |= {name: () for name in rest.morphemes if not first.lexicon[name]}
    wider = replace(paradigms, words=(*rest.words, *more))
    plain = learn(wider, replace(given, lexicon={**given.lexicon, **known}))
    own_names = {stand_in: names for names, (stand_in, _) in made.items()}
    second = joined(plain, own_names)
    return min(first, second, key=lambda analysis: len(analysis.exceptions))


def _made_stems(
    analysis: Analysis, devices: list[_Device], letters: _Letters
) -> Iterator[tuple[Morphemes, tuple[Morphemes, Word]]]:
    """Yield each word of a device, and it again with one morpheme for what the device makes."""
    columns = _columns(analysis.paradigms)
    for device in devices:
        before, after = device.frame
        for stem in columns[device.frame]:
            base, names = letters.of(analysis.lexicon[stem]), (*before, stem, *after)
            if base and _UNHEARD not in base:
                form, joint = _applied(device._replace(other_affix=""), base), " ".join(names)
                stand_in = (*before, joint) if device.follows else (joint, *after)
                yield from [(names, (stand_in, letters.word(form or "")))] * bool(form)


def _devices(columns: _FormsByCell, letters: _Letters) -> Iterator[_Device]:
    for frame, base in _against_bases(columns, letters):
        affixes = _shared_affixes(base, columns[base])
        for lost in [{}, *[affixes] * any(affixes.values())]:
            if found := _device(frame, _stems(base, columns[base], lost), columns[frame], letters):
                yield found._replace(base_affixes=lost)
                break


def _shared_affixes(frame: _Surroundings, forms: Mapping[str, Word]) -> dict[str, Word]:
    """Return what all of an inflection's forms begin or end with, by the morpheme on that side."""
    return {
        name: reduce(common_prefix, (form[::step] for form in forms.values()))[::step]
        for names, step in zip(frame, (1, -1), strict=True)
        for name in names[:1]
    }


def _stems(
    frame: _Surroundings, forms: Mapping[str, Word], affixes: Mapping[str, Word]
) -> dict[str, Word]:
    before, after = (sum(len(affixes.get(name, ())) for name in names) for names in frame)
    return {stem: form[before : len(form) - after] for stem, form in forms.items()}


def _unstated(columns: _FormsByCell, letters: _Letters, taken: set[str]) -> Iterator[_Unstated]:
    for frame, base in _against_bases(columns, letters):
        bases, forms = columns[base], columns[frame]
        pairs = [(bases[stem], forms[stem]) for stem in forms if bases.get(stem)]
        found = unstated_pattern(pairs[:_STEMS_COMPARED], lambda x: is_vowel(letters.of((x,))))
        if found and any(frame) and taken.isdisjoint(sum(frame, ())):
            yield frame, *found


def _against_bases(
    columns: _FormsByCell, letters: _Letters
) -> Iterator[tuple[_Surroundings, _Surroundings]]:
    """Yield each inflection whose affixes no other has, with that of the stems' shortest forms."""
    if not 1 < len(columns) <= _MOST_INFLECTIONS or not letters.are_enough:
        return
    base = _base(columns, letters)
    uses = Counter(name for before, after in columns for name in before + after)
    for frame in columns:
        if frame != base and all(uses[name] == 1 for name in sum(frame, ())):
            yield frame, base


def _base(columns: _FormsByCell, letters: _Letters) -> _Surroundings:
    """Of the inflections with about the shortest stems, return the one most often inside others."""
    lengths = {frame: fmean(map(len, forms.values())) for frame, forms in columns.items()}
    stems = {
        x: lengths[x] - sum(map(len, _shared_affixes(x, columns[x]).values())) for x in columns
    }

    def inside(frame: _Surroundings) -> int:
        return sum(
            letters.of(form) in letters.of(other[stem])
            for stem, form in islice(columns[frame].items(), _STEMS_COMPARED)
            for other in columns.values()
            if other is not columns[frame] and stem in other
        )

    short = [frame for frame in columns if stems[frame] < min(stems.values()) + 1]
    return min(short, key=lambda frame: (-inside(frame), lengths[frame]))


def _joined(
    paradigms: Paradigms,
    given: Given,
    letters: _Letters,
    devices: list[_Device],
    copying: list[Morphemes],
    unstated: list[_Unstated],
    plain: Analysis,
    own_names: Mapping[Morphemes, Morphemes],
) -> Analysis:
    """Return an analysis of the other inflections, with the devices and their words as well.

    `own_names` has the true morphemes of any words that `plain` knows by others.
    """
    lexicon = {name: plain.lexicon[name] for name in plain.lexicon.keys() & paradigms.morphemes}
    lexicon |= {name: form for name, form in given.lexicon.items() if name not in lexicon}
    notes, columns = list(plain.notes), _columns(paradigms)
    lines, symbols = list[str](), list[str]()
    for device in devices:
        near, far = device.frame[:: -1 if device.follows else 1]
        name = near[0 if device.follows else -1]
        symbols.append(_symbol(device, letters, symbols))
        lexicon |= dict.fromkeys(near + far, ()) | {name: (symbols[-1],)}
        lexicon |= dict.fromkeys(far[:1], letters.word(device.other_affix))
        for stem, form in columns[device.frame].items():
            lexicon.setdefault(stem, letters.word(_undone(device, letters.of(form))))
        stems = (letters.of(lexicon[stem]) for stem in paradigms.slots[0] if stem in lexicon)
        lines += _rules(device, symbols[-1], stems, letters)
        notes.append(f"{name}: {_described(device.shapes[False], letters)}.")
    for affixes in copying:
        lexicon |= copied_forms(affixes, paradigms.words, lexicon, set(paradigms.slots[0]))
        notes.append(
            f"{', '.join(affixes)}: total reduplication, which no finite-state rule can state."
            " The machines list the copy of each stem in the lexicon."
        )
    for (before, after), pattern, affix in unstated:
        name = (before + after)[-1]
        lexicon = {**columns[before, after], **lexicon, name: affix}
        notes.append(
            f"{name}: {pattern}, which these rules cannot state. Its words are listed, and its"
            " gaps are only guesses."
        )
    # An affix that is only ever heard beside a copy has not been learned.
    lexicon = dict.fromkeys(paradigms.morphemes, ()) | lexicon
    rules = plain.phonology.cascade.rules
    assert rules is not None
    table = rules.features.covering([*symbols, *[COPY] * bool(copying)])
    first = parse_rules("\n".join(lines), table).blocks
    system = replace(rules, blocks=(*first, *rules.blocks), features=table)
    whole = Morphophonology(lexicon, compile_phonology(system, paradigms), paradigms)
    return Analysis(
        lexicon,
        whole.phonology,
        paradigms,
        fixed=given.lexicon,
        orderings=[
            x.after(len(first))._replace(witness=own_names.get(tuple(x.witness), x.witness))
            for x in plain.orderings
        ],
        held_out=_also_held_out(plain, own_names, whole),
        notes=notes,
    )


def _also_held_out(
    plain: Analysis, own_names: Mapping[Morphemes, Morphemes], whole: Morphophonology
) -> HeldOutCells:
    """The words that `plain` lacks had no part in choosing the stems or the phonology."""
    cells, misses, _ = plain.held_out or HeldOutCells((), ())
    cells = tuple(own_names.get(names, names) for names in cells)
    misses = tuple(x._replace(input=own_names.get(x.input, x.input)) for x in misses)
    searched = {own_names.get(names, names) for names, _ in plain.paradigms.words}
    words = {
        names: form
        for names, form in whole.paradigms.words
        if names not in searched and whole.stems.intersection(names) <= plain.lexicon.keys()
    }
    outcomes = map(Mismatch, words, words.values(), whole.regular(words))
    wrong = (x for x in outcomes if x.expected != x.actual)
    return HeldOutCells(tuple(sorted([*cells, *words])), (*misses, *wrong))


def _columns(paradigms: Paradigms) -> _FormsByCell:
    stems = set(paradigms.slots[0])
    columns: _FormsByCell = defaultdict(dict)
    for names, form in paradigms.words:
        if (at := next((n for n, name in enumerate(names) if name in stems), None)) is None:
            return {}
        columns[names[:at], names[at + 1 :]].setdefault(names[at], form)
    return columns


def _device(
    frame: _Surroundings, bases: Mapping[str, Word], forms: Mapping[str, Word], letters: _Letters
) -> _Device | None:
    """Return the device that makes nearly all of an inflection's forms, if any."""
    stems = islice((stem for stem in forms if bases.get(stem)), _STEMS_COMPARED)
    words = [Triple(letters.of(bases[stem]), "", letters.of(forms[stem])) for stem in stems]
    if len(words) < _LEAST_WORDS:
        return None
    usual = (x for x, uses in Counter(parse(words)).most_common(_PARSES) if uses >= _LEAST_WORDS)
    found = (_fitted(device, words) for x in usual for device in _readings(frame, x))
    return max(filter(None, found), key=lambda device: device.share, default=None)


def _readings(frame: _Surroundings, exponence: Exponence) -> Iterator[_Device]:
    """Yield the devices that a word's operations may be."""
    found = [o for o in exponence.operations if o.old or o.new]
    special = list(filter(_is_nonconcatenative, found))
    if len(special) != 1 or not any(frame):
        return
    first, others = special[0], [o for o in found if o not in special]
    if others and not all(frame):
        return
    if any(o.old or o.place or has_slots(o.new) or o.from_end == first.from_end for o in others):
        return
    yield _Device(frame, {False: first}, "".join(o.new for o in others))
    # Each word's parse has the place that is simplest for it, which may not serve them all.
    for from_end, place in product((False, True), _INFIX_PLACES):
        if not others and not has_slots(first.new):
            yield _Device(frame, {False: first._replace(from_end=from_end, place=place)}, "")


def _is_nonconcatenative(operation: Operation) -> bool:
    """A copied vowel is harmony and a consonant doubled at an edge assimilation, so neither is."""
    from_end, place, old, new = operation
    if old:
        return has_slots(old) and old == new[::-1]
    copies = [x in SLOTS and not is_vowel(x) for x in new[:: -1 if from_end else 1]]
    return is_reduplicant(new) or (len(new) > 1 or any(copies) if place else any(copies[:-1]))


def _fitted(device: _Device, words: list[Triple]) -> _Device | None:
    """Return a device with its shape for stems with a vowel at the edge, if it is usual."""
    operation, edge = device.shapes[False], -1 if device.from_end else 0
    rivals = [operation]
    if not operation.old and operation.place in _NEAR_THE_EDGE:
        # Before a vowel an infix is a prefix, and a reduplicant has no consonant to copy.
        bare = "".join(x for x in operation.new if x not in SLOTS or is_vowel(x))
        rivals.append(operation._replace(place="", new=bare))
    opening = [word for word in words if is_vowel(word.lemma[edge])]
    device.shapes[True] = max(
        rivals[:: 1 if opening or operation.from_end else -1],
        key=lambda o: sum(
            _applied(device._replace(shapes={False: o, True: o}), w.lemma) == w.form
            for w in opening
        ),
    )
    right = [word.lemma for word in words if _applied(device, word.lemma) == word.form]
    edges = {stem[-2:] if operation.from_end else stem[:2] for stem in right}
    share = len(right) / len(words)
    # What every base has at that edge is an affix, and no part of the stem to go inside or copy.
    is_varied = len(edges) >= _LEAST_EDGES and len({stem[edge] for stem in right}) > 1
    is_usual = share >= _LEAST_SHARE and is_varied
    return device._replace(share=share) if is_usual else None


def _applied(device: _Device, stem: str) -> str | None:
    form = device.shapes[is_vowel(stem[-1 if device.from_end else 0])].apply(stem)
    return form and (device.other_affix + form if device.from_end else form + device.other_affix)


def _undone(device: _Device, form: str) -> str:
    """Return the stem of a form, or else the form, which is then an exception."""
    affix = device.other_affix
    rest = form.removeprefix(affix) if device.from_end else form.removesuffix(affix)
    stems = sorted(stem for operation in device.shapes.values() for stem in operation.undo(rest))
    return next((stem for stem in stems if stem and _applied(device, stem) == form), form)


def _symbol(device: _Device, letters: _Letters, taken: list[str]) -> str:
    _, _, old, affix = device.shapes[False]
    name = "MET" if old else "RED" if has_slots(affix) else f"<{''.join(letters.word(affix))}>"
    numbered = (name + str(n) * (n > 1) for n in count(1))
    return next(s for s in numbered if s not in taken and s not in letters.letters)


def _described(operation: Operation, letters: _Letters) -> str:
    spelt = operation._replace(new="".join(letters.word(operation.new)))
    if operation.place:
        return exponent_name(Exponence(inner=(spelt,)))
    edit = spelt.old, spelt.new
    return exponent_name(Exponence(suffix=edit) if spelt.from_end else Exponence(edit))


def _rules(device: _Device, symbol: str, stems: Iterable[str], letters: _Letters) -> Iterator[str]:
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
        _, place, old, new = device.shapes[shape[0] == "V"]
        operation = Operation(False, place, old[::step], new[::step])
        # A stem of letters that all differ shows where each one goes.
        probe = "".join(
            (_PROBE_VOWELS[n] if kind == "V" else _PROBE_CONSONANTS[n])
            for n, kind in enumerate(shape)
        )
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
            *("[+syl]" if kind == "V" else "[-syl]" for kind in shape),
        ]
        change = [
            quote(letters.segments[x])
            if isinstance(x, str)
            else f"<{len(shape) - x if device.from_end else x + 3}>"
            for x in result
        ]
        yield f"{' '.join(target[::step])} -> {' '.join(change[::step]) or '∅'}"
