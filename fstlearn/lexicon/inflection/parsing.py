"""Taking each form apart into operations on its lemma.

A pair has many descriptions: sumulat is sulat with um after the onset, with mu after the vowel, or
with sum for s. Each word takes the one whose parts the other words use most, so that an infix or a
copy is preferred just where it is more general than a list of prefixes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations, islice, pairwise, product
from typing import Any, NamedTuple

from fstlearn.lexicon.inflection.operations import (
    C1,
    C2,
    MOVED,
    PLACES,
    SLOTS,
    V1,
    V2,
    Exponence,
    Operation,
    copies_onset,
    has_slots,
    is_vowel,
    locate,
    melody,
)

MOST_INNER = 3
_ROUNDS, _LEMMAS_FOR_SCOPES = 4, 200
_LONGEST_COPY, _MOST_CHAINS = 4, 30
# A change inside the stem must be this much likelier than a longer affix, which explains as much.
_INNER_ODDS = 0.15
# In an alignment, what a shared consonant and vowel are worth, and what a break in them costs.
_CONSONANT, _VOWEL, _BREAK = 1.0, 0.5, 0.4
# What a part that no other word has is worth, in words, and what each of its letters takes off.
_NOVELTY, _PER_LETTER = 0.05, 0.25
# The worth of all the other tags' words together, against one word with the same tags.
_SHARING = 2.0
_LEAST_SCOPE = 0.05
_SURELY_COPIED, _FEW_LOOKALIKES = 6, 0.15
_START, _PREFIX, _INNER, _ENDING, _SUFFIX = range(5)


class Triple(NamedTuple):
    """An attested form."""

    lemma: str
    tags: str
    form: str


# A stretch that two words share: where it starts in each, and its length.
_Shared = tuple[int, int, int]
# Some parts that may be used together, each with its kind.
_Morph = tuple[int, Any]
_Option = tuple[_Morph, ...]
# For each place where two words differ, the ways to say so.
_Description = list[list[_Option]]


def longest_shared(first: str, second: str) -> _Shared:
    """Return the longest stretch that two words share, and of several the first."""
    best = start = 0
    for at in range(len(first)):
        while at + best < len(first) and first[at : at + best + 1] in second:
            start, best = at, best + 1
    return start, second.find(first[start : start + best]), best


def parse(words: Sequence[Triple]) -> list[Exponence]:
    """Return for each word an exponence that makes its form from its lemma."""
    described = [list(_descriptions(word.lemma, word.form)) for word in words]
    # At first a word counts for every part that it could have.
    found = [
        list({part: 0 for d in some for gap in d for o in gap for part in o}) for some in described
    ]
    banned: set[_Morph] = set()
    scope = cache(partial(_scope, [word.lemma for word in words[:_LEMMAS_FOR_SCOPES]]))
    for turn in range(_ROUNDS):
        usage = _PartCounts(words, found, banned, scope)
        for number, (word, descriptions) in enumerate(zip(words, described, strict=True)):
            usage.count(found[number], word.tags, -1)
            best = usage.best(descriptions, word.tags)
            usage.count(best if turn else found[number], word.tags, 1)
            found[number] = best
        banned |= set(_chance_copies(words, found))
    return list(map(_exponence, found))


def _scope(lemmas: Sequence[str], from_end: bool, place: str, old: str) -> float:
    """Return about the share of lemmas that an operation could apply to."""
    operation = Operation(from_end, place, old, "")
    return sum(operation.apply(lemma) is not None for lemma in lemmas) / len(lemmas) + _LEAST_SCOPE


def _exponence(parts: list[_Morph]) -> Exponence:
    one, inner = dict(parts), tuple(part for kind, part in parts if kind == _INNER)
    return Exponence((one[_START], one[_PREFIX]), inner, (one[_ENDING], one[_SUFFIX]))


class _PartCounts:
    """How many words use each part, in all and with each set of tags."""

    def __init__(
        self,
        words: Sequence[Triple],
        parts: Sequence[list[_Morph]],
        banned: set[_Morph],
        scope: Callable[..., float],
    ) -> None:
        self._scope = scope
        self._sizes, self._total, self._banned = Counter(w.tags for w in words), len(words), banned
        self._all: Counter[_Morph] = Counter()
        self._own: dict[str, Counter[_Morph]] = defaultdict(Counter)
        for word, some in zip(words, parts, strict=True):
            self.count(some, word.tags, 1)

    def count(self, parts: list[_Morph], tags: str, step: int) -> None:
        for part in parts:
            self._all[part] += step
            self._own[tags][part] += step

    def best(self, descriptions: list[_Description], tags: str) -> list[_Morph]:
        """Return the parts of the likeliest description. All tags share changes of the stem."""
        own, size = self._own[tags], self._sizes[tags]

        def chance(option: _Option) -> float:
            total = 1.0
            for part in option:
                share, novelty = self._all.get(part, 0) / self._total, _novelty(*part)
                if part in self._banned:
                    return 0.0
                if part[0] in (_START, _INNER, _ENDING):
                    total *= (share + (own.get(part, 0) + novelty) / (size + _SHARING)) / 2
                    if part[0] == _INNER:
                        total *= _INNER_ODDS / (self._scope(*part[1][:3]) if share else 1)
                else:
                    total *= (own.get(part, 0) + _SHARING * share + novelty) / (size + _SHARING)
            return total

        choices = ([max(gap, key=chance) for gap in gaps] for gaps in descriptions)
        return [
            part
            for option in max(choices, key=lambda c: math.prod(map(chance, c)))
            for part in option
        ]


def _chance_copies(words: Sequence[Triple], found: Sequence[list[_Morph]]) -> Iterator[_Morph]:
    """Yield the parts that copy few different letters, and have lookalikes that copy nothing.

    Where -da follows o as well as a, it is an allomorph of -de, and neither is -dV.
    """
    users: dict[_Morph, list[Triple]] = defaultdict(list)
    plain: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for word, parts in zip(words, found, strict=True):
        for part in parts:
            if has_slots(text := _written(*part)):
                users[part].append(word)
            else:
                plain[part[0], word.tags][text] += 1
    for (kind, part), some in users.items():
        text = _written(kind, part)
        step = -1 if (part.from_end if kind == _INNER else kind == _SUFFIX) else 1
        copied = {tuple(map(melody(word.lemma[::step]).get, text)) for word in some}
        lookalikes = sum(
            count
            for tags in {word.tags for word in some}
            for other, count in plain[kind, tags].items()
            if len(other) == len(text)
            and all(
                a == b or (a in SLOTS and is_vowel(a) == is_vowel(b))
                for a, b in zip(text, other, strict=True)
            )
        )
        if len(copied) < _SURELY_COPIED and lookalikes > _FEW_LOOKALIKES * len(some):
            yield kind, part


def _written(kind: int, part: Any) -> str:
    return str(part.new if kind == _INNER else part)


@lru_cache(maxsize=1 << 17)
def _novelty(kind: int, part: Any) -> float:
    text = "".join(part[2:] if isinstance(part, Operation) else part)
    # A slot is dearer than a letter.
    length = len(text) + sum(map(text.count, SLOTS)) + (kind == _INNER)
    return float(_NOVELTY * _PER_LETTER ** min(length, 100))


def _descriptions(lemma: str, form: str) -> Iterator[_Description]:
    yield from _aligned_descriptions(lemma, form)
    for at in range(len(lemma) - 1):
        pair = lemma[at : at + 2]
        swapped = lemma[:at] + pair[::-1] + lemma[at + 2 :]
        if (
            swapped in form
            and lemma not in form
            and (swaps := list(_metatheses(lemma, at, swapped)))
        ):
            yield from ([swaps, *gaps] for gaps in islice(_aligned_descriptions(swapped, form), 1))


def _metatheses(lemma: str, at: int, swapped: str) -> Iterator[_Option]:
    """Yield the operations that swap two letters, as they are and as slots."""
    for from_end, step in ((True, -1), (False, 1)):
        pair, slots = lemma[at : at + 2], melody(lemma[::step]).items()
        ways = product(*([slot for slot, x in slots if x == letter] for letter in pair))
        for old, place in product((pair, *map("".join, ways)), PLACES):
            operation = Operation(from_end, place, old, old[::-1])
            if operation.apply(lemma) == swapped:
                yield ((_INNER, operation),)


def _aligned_descriptions(lemma: str, form: str) -> Iterator[_Description]:
    for shared in dict.fromkeys(_alignments(lemma, form)):
        (left, form_left, _), (at, form_at, size) = shared[0], shared[-1]
        start, ending, tail = lemma[:left], lemma[at + size :], form[form_at + size :]
        word, gaps = lemma, _Description()
        for (a, b, length), (next_a, next_b, _) in pairwise(shared):
            begin, end = (len(word) - len(lemma) + place for place in (a + length, next_a))
            new, room = form[b + length : next_b], range(left, len(word) - len(ending) + 1)
            gaps.append([((_INNER, o),) for o in _inner_operations(word, begin, end, new, room)])
            word = word[:begin] + new + word[end:]
        stem, moved = word.removesuffix(ending), ""
        if start.strip() and tail.endswith(f" {start}"):
            tail, moved = tail.removesuffix(f" {start}"), MOVED
        suffixes = _with_copies(tail, stem, from_end=True)
        # What a prefix takes off, it does not copy back.
        lost = melody(start).keys()
        prefixes = filter(lost.isdisjoint, _prefixes(form[:form_left], stem + tail))
        gaps.append([((_ENDING, ending), (_SUFFIX, new)) for new in suffixes])
        gaps.append([((_START, start), (_PREFIX, new + moved)) for new in prefixes])
        if all(gaps):
            yield gaps


def _alignments(lemma: str, form: str) -> Iterator[tuple[_Shared, ...]]:
    """Yield runs of shared stretches that may be the stem. What is outside them is affixes."""
    a, b, size = core = longest_shared(lemma, form)
    yield (core,)
    if not size:
        return
    # A lemma may be found twice in a reduplicated form, and an infix may match it by chance.
    yield ((a, form.rfind(lemma[a : a + size]), size),)
    if size > 1 and a and form.startswith(lemma[: a + 1]) and b > a:
        yield (0, 0, a + 1), (a + 1, b + 1, size - 1)
    if size == len(lemma):
        return
    particle = form.rpartition(" ")[2]
    if " " in form and lemma.startswith(particle):
        form = form.removesuffix(f" {particle}")
    for shared in (_all_shared(lemma, form, 0, 0, MOST_INNER), _weightiest(lemma, form)):
        least = max((length for *_, length in shared), default=0)
        for first, last in combinations(range(len(shared) + 1), 2):
            run = tuple(shared[first:last])
            if len(run) <= MOST_INNER + 1 and sum(length for *_, length in run) >= least:
                yield run


def _all_shared(first: str, second: str, at: int, other_at: int, depth: int) -> list[_Shared]:
    a, b, size = longest_shared(first, second)
    if not size or not depth:
        return []
    return [
        *_all_shared(first[:a], second[:b], at, other_at, depth - 1),
        (at + a, other_at + b, size),
        *_all_shared(
            first[a + size :], second[b + size :], at + a + size, other_at + b + size, depth - 1
        ),
    ]


def _weightiest(lemma: str, form: str) -> list[_Shared]:
    """Return the shared stretches that keep most consonants, as a Semitic root's are kept."""
    chains: list[tuple[float, int, int, list[_Shared]]] = [(0.0, -1, -1, [])]
    for a, letter in enumerate(lemma):
        earlier = chains[:]
        for b in (b for b, other in enumerate(form) if other == letter):
            worth, last_a, last_b, runs = max(
                (worth - _gap_cost(a - x - 1, b - y - 1) * bool(runs), x, y, runs)
                for worth, x, y, runs in earlier
                if y < b
            )
            if runs and (last_a, last_b) == (a - 1, b - 1):
                runs = [*runs[:-1], (*runs[-1][:2], runs[-1][2] + 1)]
            else:
                runs = [*runs, (a, b, 1)]
            chains.append((worth + (_VOWEL if is_vowel(letter) else _CONSONANT), a, b, runs))
        chains[1:] = sorted(chains[1:], reverse=True)[:_MOST_CHAINS]
    return max(chains)[3]


def _gap_cost(lost: int, gained: int) -> float:
    return _BREAK + (lost + gained) / 16 if lost or gained else 0


def _inner_operations(
    stem: str, start: int, end: int, new: str, room: range
) -> Iterator[Operation]:
    """Yield the operations that do to a stem what putting `new` from `start` to `end` does."""
    result, growth = stem[:start] + new + stem[end:], len(new) - (end - start)
    # An insertion or deletion may slide along like letters, and may take in a neighbour.
    spans = [(start + shift, end + shift) for shift in (0, -1, 1, -2, 2)]
    spans += [(start - 1, end), (start, end + 1)] * (len(new) < 2)
    for a, b in spans:
        if a not in room or b not in room or stem[:a] + result[a : b + growth] + stem[b:] != result:
            continue
        old = stem[a:b]
        for from_end in (True, False):
            word, at, sought = (
                (stem[::-1], len(stem) - b, old[::-1]) if from_end else (stem, a, old)
            )
            # An infix is not sought wherever its neighbour stands.
            is_sought = bool(old) and end > start
            places = [
                p
                for p in PLACES
                if p and (is_sought or p != "x*") and locate(word, p, sought) == at
            ]
            texts = _with_copies(result[a : b + growth], stem, from_end, True) if places else []
            yield from (Operation(from_end, p, old, text) for p in places for text in texts)


def _prefixes(text: str, stem: str) -> list[str]:
    """Return a prefix as `_with_copies` does. Before a vowel there is no onset to copy."""
    has_onset = not (stem and is_vowel(stem[0]))
    return [one for one in _with_copies(text, stem, False) if has_onset or not copies_onset(one)]


def _with_copies(text: str, stem: str, from_end: bool, is_inner: bool = False) -> list[str]:
    """Return an affix as it is, and with slots for the letters near the stem that may be copies.

    Only one that `is_inner` may copy the second consonant or vowel without the first.
    """
    if from_end:
        return [one[::-1] for one in _with_copies(text[::-1], stem[::-1], False, is_inner)]
    near = range(max(len(text) - _LONGEST_COPY, 0), len(text))
    copies = [(at, slot) for at in near for slot, x in melody(stem).items() if text[at] == x]
    found = [text]
    for count in range(1, min(len(copies), len(SLOTS)) + 1):
        for some in combinations(copies, count):
            slots = "".join((filled := dict(some)).values())
            in_order = all(
                (is_inner or a in slots) and slots.find(a) < slots.find(b)
                for a, b in ((C1, C2), (V1, V2))
                if b in slots
            )
            if len(set(slots)) == count and in_order:
                found.append("".join(filled.get(at, x) for at, x in enumerate(text)))
    return found
