"""An analysis that has infixes, reduplicants, or copies of whole stems.

The other inflections are analysed as usual, and again with these if that leaves them wrong.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from fstlearn.grammar import Mismatch
from fstlearn.induction.notation import ERASE_BOUNDARIES
from fstlearn.lexicon.analysis import Analysis, compile_phonology
from fstlearn.lexicon.copying import copied_forms, copying_affixes
from fstlearn.lexicon.devices import (
    STEMS_COMPARED,
    UNHEARD,
    Device,
    FormsByCell,
    Letters,
    Surroundings,
    against_bases,
    applied,
    columns_of,
    described,
    device_rules,
    find_devices,
    symbol_for,
    undone,
    without_affixes,
)
from fstlearn.lexicon.given import Given
from fstlearn.lexicon.inflection.operations import (
    is_vowel,
)
from fstlearn.lexicon.morphophonology import COPY, Morphophonology
from fstlearn.lexicon.paradigms import Morphemes, Paradigms
from fstlearn.lexicon.trust import HeldOutCells
from fstlearn.lexicon.unstated import unstated_pattern
from fstlearn.rules import RuleSystem, parse_rules
from fstlearn.segments import BOUNDARY, Word

_LEAST_SOUND_CHANGES = 2

# An inflection, what it is in words, and any affix that it has.
_Unstated = tuple[Surroundings, str, Word]


def with_devices(
    paradigms: Paradigms, given: Given, learn: Callable[[Paradigms, Given], Analysis]
) -> Analysis:
    """Return what `learn` does, but with any infixes, reduplicants and copies of the stem."""
    columns, letters = columns_of(paradigms), Letters(paradigms)
    devices = [
        x for x in find_devices(columns, letters) if given.lexicon.keys().isdisjoint(x.names)
    ]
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
        lexicon = dict.fromkeys(rest.morphemes, ()) | without_affixes(
            left[0], columns[left[0]], affixes
        )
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
    analysis: Analysis, devices: list[Device], letters: Letters
) -> Iterator[tuple[Morphemes, tuple[Morphemes, Word]]]:
    """Yield each word of a device, and it again with one morpheme for what the device makes."""
    columns = columns_of(analysis.paradigms)
    for device in devices:
        before, after = device.frame
        for stem in columns[device.frame]:
            base, names = letters.of(analysis.lexicon[stem]), (*before, stem, *after)
            if base and UNHEARD not in base:
                form, joint = applied(device._replace(other_affix=""), base), " ".join(names)
                stand_in = (*before, joint) if device.follows else (joint, *after)
                yield from [(names, (stand_in, letters.word(form or "")))] * bool(form)


def _unstated(columns: FormsByCell, letters: Letters, taken: set[str]) -> Iterator[_Unstated]:
    for frame, base in against_bases(columns, letters):
        bases, forms = columns[base], columns[frame]
        pairs = [(bases[stem], forms[stem]) for stem in forms if bases.get(stem)]
        found = unstated_pattern(pairs[:STEMS_COMPARED], lambda x: is_vowel(letters.of((x,))))
        if found and any(frame) and taken.isdisjoint(sum(frame, ())):
            yield frame, *found


def _joined(
    paradigms: Paradigms,
    given: Given,
    letters: Letters,
    devices: list[Device],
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
    notes, columns = list(plain.notes), columns_of(paradigms)
    lines, symbols = list[str](), list[str]()
    for device in devices:
        near, far = device.frame[:: -1 if device.follows else 1]
        name = near[0 if device.follows else -1]
        symbols.append(symbol_for(device, letters, symbols))
        lexicon |= dict.fromkeys(near + far, ()) | {name: (symbols[-1],)}
        lexicon |= dict.fromkeys(far[:1], letters.word(device.other_affix))
        for stem, form in columns[device.frame].items():
            lexicon.setdefault(stem, letters.word(undone(device, letters.of(form))))
        stems = (letters.of(lexicon[stem]) for stem in paradigms.slots[0] if stem in lexicon)
        lines += device_rules(device, symbols[-1], stems, letters)
        notes.append(f"{name}: {described(device, letters)}.")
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
