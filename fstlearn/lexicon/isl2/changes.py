"""From allomorphs to underlying forms: the second step of the "isl2" learner.

A progressive ISL-2 process changes a segment according to the one before it, so a morpheme can
vary only in its first segment. One of its allomorphs is taken as unchanged. Each of the others
shows a change, and the last segment of the morpheme before it shows that change's trigger.
"""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from heapq import heappop, heappush
from itertools import islice, pairwise, product
from typing import NamedTuple

from fstlearn.base.errors import FstlearnError
from fstlearn.lexicon.isl2.cuts import Cuts
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.segments import Alphabet, Word

EDGE = ""
"""Stands for the edge of the word, in place of a segment or a morpheme."""

Changes = Mapping[tuple[str, str], Word]
"""For a trigger and the target after it, what the target becomes. Any other segment stays."""

_BEAM = 12
_MAX_TABLES = 32


class NoAnalysisError(FstlearnError):
    """Why one way of cutting the words has no analysis; and how many have an irregular morpheme."""

    def __init__(self, reason: str, num_words: int = 0) -> None:
        super().__init__(reason)
        self.num_words = num_words


@dataclass(frozen=True)
class Reading:
    """The paradigms, read backwards if the process is taken to be `regressive`."""

    words: Mapping[Morphemes, Word]
    alphabet: Alphabet
    regressive: bool

    def spell(self, form: Word) -> str:
        """Write a form for a message, the right way round."""
        return repr(self.alphabet.join(form[::-1] if self.regressive else form, spaced=True))

    def name(self, word: Morphemes) -> str:
        """Write a word's morphemes for a message, the right way round."""
        return "-".join(word[::-1] if self.regressive else word)

    def cite(self, word: Morphemes) -> str:
        """Write a word's morphemes and its form."""
        return f"{self.name(word)} ({self.spell(self.words[word])})"


class Solution(NamedTuple):
    """Underlying forms and changes. `hidden` counts the changes inside morphemes."""

    lexicon: dict[str, Word]
    changes: Changes
    hidden: int


class _Sighting(NamedTuple):
    """An allomorph, the morpheme before it, and a word that shows the two."""

    before: str
    morpheme: str
    form: Word
    word: Morphemes


# What the segments `trigger` and `target` give in one place: (trigger, target, result).
_Fact = tuple[str, str, Word]


class Allomorphs:
    """The forms that each morpheme takes, given where the words are cut."""

    def __init__(self, reading: Reading, cuts: Cuts) -> None:
        self._reading = reading
        pieces = {word: _pieces(word, surface, cuts) for word, surface in reading.words.items()}
        self.forms: dict[str, dict[Word, Morphemes]] = defaultdict(dict)
        for word, forms in pieces.items():
            for morpheme, form in zip(word, forms, strict=True):
                self.forms[morpheme].setdefault(form, word)
        self.silent = {morpheme for morpheme, forms in self.forms.items() if not any(forms)}
        self._sightings: dict[tuple[str, str, Word], _Sighting] = {}
        for word, forms in pieces.items():
            heard = [pair for pair in zip(word, forms, strict=True) if pair[0] not in self.silent]
            for (before, _), (morpheme, form) in pairwise([(EDGE, ()), *heard]):
                sighting = _Sighting(before, morpheme, form, word)
                self._sightings.setdefault(sighting[:3], sighting)
        self._around: dict[str, list[_Sighting]] = defaultdict(list)
        for sighting in self._sightings.values():
            for morpheme in dict.fromkeys(sighting[:2]):
                self._around[morpheme].append(sighting)

    def solutions(self) -> list[Solution]:
        """Return the analyses of these allomorphs, or raise NoAnalysisError."""
        choices, found = self._choose_bases(), []
        for bases in choices:
            for changes in islice(self._tables(bases), _MAX_TABLES):
                if isinstance(solution := self._solve(bases, changes), Solution):
                    found.append(solution)
        if not found:
            raise NoAnalysisError(self._obstacle(choices[0]))
        return found

    def _possible_bases(self) -> dict[str, list[Word]]:
        """Return each morpheme's allomorphs that are one change away from all its others."""
        options = {
            morpheme: [
                b for b in sorted(forms) if b and None not in map(partial(_result, b), forms)
            ]
            for morpheme, forms in sorted(self.forms.items())
            if morpheme not in self.silent
        }
        if irregular := [morpheme for morpheme, bases in options.items() if not bases]:
            reading, forms = self._reading, self.forms[irregular[0]]
            shown = (
                f"{reading.spell(form)} in {reading.name(word)}" for form, word in forms.items()
            )
            raise NoAnalysisError(
                f"{irregular[0]} is {', '.join(islice(shown, 5))}. No one underlying form gives"
                f" these by a change to its {'last' if reading.regressive else 'first'} segment",
                num_words=len(reading.words) - sum(map(set(irregular).isdisjoint, reading.words)),
            )
        return options

    def _choose_bases(self) -> list[dict[str, Word]]:
        """Return choices of each morpheme's unchanged allomorph, those with least changes first."""
        options = self._possible_bases()
        settled = {m: bases[0] for m, bases in options.items() if len(bases) == 1}
        results = defaultdict(set)
        for morpheme, bases in options.items():
            for base, form in product(bases, self.forms[morpheme]):
                results[base[0]].add(_result(base, form))

        def cost(new: set[_Fact], known: frozenset[_Fact]) -> int:
            """Count the new changes, and the new contradictions."""
            rivals = ((x, y, other) for x, y, result in new for other in results[y] - {result})
            changes = sum(result != (target,) for _, target, result in new)
            return changes + sum(rival in known or rival in new for rival in rivals)

        facts = frozenset(fact for morpheme in settled for fact in self._facts(morpheme, settled))
        beam: list[tuple[int, frozenset[_Fact], dict[str, Word]]] = [(0, facts, {})]
        for morpheme in (m for m in options if m not in settled):
            grown: dict[frozenset[_Fact], tuple[int, frozenset[_Fact], dict[str, Word]]] = {}
            for (spent, facts, chosen), base in product(beam, options[morpheme]):
                chosen = {**chosen, morpheme: base}
                new = set(self._facts(morpheme, ChainMap(chosen, settled))) - facts
                known = facts | new if new else facts
                grown.setdefault(known, (spent + cost(new, facts), known, chosen))
            beam = sorted(grown.values(), key=lambda choice: choice[0])[:_BEAM]
        return [settled | chosen for _, _, chosen in beam]

    def _facts(self, morpheme: str, bases: Mapping[str, Word]) -> Iterator[_Fact]:
        """Yield what a morpheme shows within itself, and beside those that have a base."""
        yield from ((first, second, (second,)) for first, second in pairwise(bases[morpheme]))
        for sighting in self._around[morpheme]:
            if sighting.morpheme in bases and (sighting.before == EDGE or sighting.before in bases):
                yield _fact(sighting, bases)

    def _tables(self, bases: Mapping[str, Word]) -> Iterator[Changes]:
        """Yield the changes seen between morphemes, in each way of settling contradictions.

        A contradiction may be no more than a last segment that has itself been changed.
        """
        seen: dict[tuple[str, str], Counter[Word]] = defaultdict(Counter)
        for sighting in self._sightings.values():
            trigger, target, result = _fact(sighting, bases)
            seen[trigger, target][result] += 1
        changing = {key: counts for key, counts in seen.items() if set(counts) != {key[1:]}}
        for results in product(*(dict(counts.most_common()) for counts in changing.values())):
            yield {key: new for key, new in zip(changing, results, strict=True) if new != key[1:]}

    def _solve(self, bases: Mapping[str, Word], changes: Changes) -> Solution | str:
        """Find every underlying form under these changes, or name a morpheme that has none."""
        lexicon: dict[str, Word] = dict.fromkeys(self.silent, ())
        targets, hidden = sorted({target for _, target in changes}), 0
        # With enough rules and abstract segments anything can be fitted, so forms must be
        # "relatively concrete": the more alternations, the fewer changes inside morphemes.
        alternations = {(target, result) for (_, target), result in changes.items()}
        max_hidden = len(bases) // (2 * max(len(alternations), 1))
        for morpheme, base in [(EDGE, (EDGE,)), *bases.items()]:
            next_ones = {
                _fact(s, bases)[1:] for s in self._around[morpheme] if s.before == morpheme
            }
            fitting = (
                (count, form)
                for count, form in _sources(base, changes, targets)
                if all(changes.get((form[-1], y), (y,)) == result for y, result in next_ones)
            )
            count, lexicon[morpheme] = next(fitting, (max_hidden + 1, ()))
            if (hidden := hidden + count) > max_hidden:
                return morpheme
        del lexicon[EDGE]
        return Solution(lexicon, changes, hidden)

    def _obstacle(self, bases: Mapping[str, Word]) -> str:
        """Say what is wrong with the best choice of bases."""
        reading, first_seen = self._reading, dict[tuple[str, str], _Sighting]()
        side = "before" if reading.regressive else "after"
        for sighting in self._sightings.values():
            trigger, target, result = _fact(sighting, bases)
            other = first_seen.setdefault((trigger, target), sighting)
            if (earlier := _fact(other, bases)[2]) != result:
                place = reading.spell((trigger,)) if trigger else "the edge of the word"
                return (
                    f"{reading.spell((target,))} {side} {place} gives {reading.spell(earlier)} in"
                    f" {reading.cite(other.word)} but {reading.spell(result)} in"
                    f" {reading.cite(sighting.word)}, so the neighbouring segment does not decide"
                )
        morpheme = str(self._solve(bases, next(self._tables(bases))))
        return (
            f"a change that applies between morphemes fails to apply inside {morpheme},"
            f" {reading.spell(bases[morpheme])}"
        )


def _pieces(word: Morphemes, surface: Word, cuts: Cuts) -> list[Word]:
    """Cut a word. A lexicon has no initial or final output, so the outer morphemes take those."""
    inner = (cuts[word[:length]] for length in range(1, len(word)))
    return [surface[start:stop] for start, stop in pairwise([0, *inner, len(surface)])]


def _result(base: Word, form: Word) -> Word | None:
    """Return what the first segment of `base` has become in `form`, if that is one change."""
    cut = len(form) - len(base) + 1
    if cut < 0 or form[cut:] != base[1:]:
        return None
    return form[:cut] if cut < 2 or form[1:] == base else None


def _fact(sighting: _Sighting, bases: Mapping[str, Word]) -> _Fact:
    base = bases[sighting.morpheme]
    trigger = EDGE if sighting.before == EDGE else bases[sighting.before][-1]
    return trigger, base[0], sighting.form[: len(sighting.form) - len(base) + 1]


def _sources(base: Word, changes: Changes, targets: list[str]) -> Iterator[tuple[int, Word]]:
    """Yield the most faithful form that gives `base`, for each last segment that one can have."""
    queue, seen = [(0, 1, base[:1])], set()
    while queue:
        count, done, form = heappop(queue)
        if (done, form[-1]) in seen:
            continue
        seen.add((done, form[-1]))
        if done == len(base):
            yield count, form
        for segment in {*base[done : done + 1], *targets}:
            result = changes.get((form[-1], segment), (segment,))
            if base[done : done + len(result)] == result:
                changed = result != (segment,)
                heappush(queue, (count + changed, done + len(result), (*form, segment)))
