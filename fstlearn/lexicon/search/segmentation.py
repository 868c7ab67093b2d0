"""First lexicons: where to cut words into morphemes before any rule is known.

The lengths of affixes are estimated from the lengths of words, and then moved up and down to
shorten the description. Alternations are cheap at this stage, since rules will explain them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import chain, cycle
from math import ceil
from statistics import fmean, mode

import numpy as np

from fstlearn.induction.ordered.kernels import ErrorPrices
from fstlearn.induction.ordered.scoring import Hypothesis, LabelString, Lexicon
from fstlearn.lexicon.inflection.parsing import longest_shared
from fstlearn.lexicon.search.corpus import MAX_CANDIDATES, Corpus, CorpusScorer
from fstlearn.lexicon.search.gaps import CellFrame

_Lengths = tuple[int, ...]
# Some affixes, each with a piece of a word.
_Pieces = list[tuple[int, LabelString]]

_LENIENT = ErrorPrices(exception=0.0, gap=8.5)
_MAX_SHIFT = 4
_BUDGET_SHARE = 0.25
# A piece is often added if it is in this share of an affix's words.
_OFTEN = 0.2


def first_lexicons(scorer: CorpusScorer, count: int) -> list[Lexicon]:
    """Return up to `count` ways to cut the words, best first."""
    corpus, tried = scorer.corpus, []

    @cache
    def cut(lengths: _Lengths) -> Hypothesis:
        tried.append(with_stems(scorer, _affixes(corpus, lengths)))
        return tried[-1]

    budget, lengths = scorer.budget, _estimated_lengths(corpus)
    moves, idle = _moves(corpus), 0
    cut(lengths)
    for move in cycle(moves):
        if idle == len(moves) or budget.is_spent or budget.used > _BUDGET_SHARE * budget.limit:
            break
        moved, idle = _moved(lengths, *move), idle + 1
        if cut(moved).bits < cut(lengths).bits:
            lengths, idle = moved, 0
    # Lexicons that differ in one affix are left for the search to find.
    chosen: list[Lexicon] = []
    affixes = corpus.affixes
    for *_, lexicon in sorted(tried):
        if all(3 * sum(lexicon[m] != other[m] for m in affixes) > len(affixes) for other in chosen):
            chosen.append(lexicon)
    return chosen[:count]


def other_affixes(scorer: CorpusScorer, lexicon: Lexicon) -> list[Lexicon]:
    """Return the lexicon with one affix in another shape, or with one boundary moved."""
    corpus = scorer.corpus
    shapes: dict[int, Sequence[LabelString]] = {}
    for slot in range(1, len(corpus.slots)):
        shapes |= scorer.pool(lexicon, slot).candidates()
    found = [{m: form} for m, forms in shapes.items() for form in forms[1:]]
    for series in _series(corpus):
        found.append({m: shapes[m][1] for m in series if len(shapes[m]) > 1})
        for step in (1, -1):
            recut = _affixes(corpus, _moved(tuple(map(len, lexicon)), series, step))
            found += [{m: recut[m] for m in series}, *({m: recut[m]} for m in series)]
    others = (tuple(changed.get(m, form) for m, form in enumerate(lexicon)) for changed in found)
    return [other for other in dict.fromkeys(others) if other != lexicon]


def with_longest_affixes(scorer: CorpusScorer, lexicon: Lexicon) -> Lexicon:
    """Return the cut that leaves everything to deletions: /ru/ and /anai/, for -u, -ru and -nai.

    An affix is the longest piece that it often adds to what all the words of a stem share. If
    none is longer than in `lexicon`, that is returned.
    """
    corpus, forms = scorer.corpus, list(lexicon)
    pieces = _counted(_added_pieces(corpus))
    for affix, counts in pieces.items():
        often = (x for x, count in counts.most_common() if count >= _OFTEN * counts.total())
        forms[affix] = max(often, key=len, default=lexicon[affix])
    if all(len(forms[affix]) <= len(lexicon[affix]) for affix in pieces):
        return lexicon
    return corpus.pinned(corpus.with_bare_stems(with_stems(scorer, tuple(forms)).lexicon))


def with_plainest_affixes(scorer: CorpusScorer, lexicon: Lexicon) -> Lexicon:
    """Return the affixes as they are with the stems that change least, and stems to go with them.

    Where vowels merge across the boundary, only the stems with no vowel there show the affixes.
    If `lexicon` has those affixes, it is returned.
    """
    corpus, forms = scorer.corpus, list(lexicon)
    paradigms = _added_pieces(corpus)
    usual = {m: fmean(map(len, counts.elements())) for m, counts in _counted(paradigms).items()}
    paradigms.sort(key=lambda pieces: fmean(len(x) - usual[m] for m, x in pieces))
    for affix in usual:
        own = [x for pieces in paradigms for m, x in pieces if m == affix]
        forms[affix] = mode(own[: ceil(_OFTEN * len(own))])
    if tuple(forms) == lexicon:
        return lexicon
    return corpus.pinned(_beside_whole_affixes(corpus, with_stems(scorer, tuple(forms)).lexicon))


def _beside_whole_affixes(corpus: Corpus, lexicon: Lexicon) -> Lexicon:
    """Give each stem what its affixes leave of a word, in the cell where most are heard whole."""
    forms, cells = list(lexicon), defaultdict[CellFrame, dict[int, LabelString]](dict)
    for stem, frames in corpus.cells.frames.items():
        for frame, word in zip(frames, corpus.words_of[stem], strict=True):
            at, pieces = frame.index(None), ["" if m is None else lexicon[m] for m in frame]
            before, after = "".join(pieces[:at]), "".join(pieces[at:])
            surface = corpus.surfaces[word]
            rest = surface.removeprefix(before).removesuffix(after)
            if rest and before + rest + after == surface:
                cells[frame][stem] = rest
    for cell in sorted(cells.values(), key=len):
        for stem, rest in cell.items():
            forms[stem] = rest
    return tuple(forms)


def _added_pieces(corpus: Corpus) -> list[_Pieces]:
    """Return for each stem what single affixes add to the stretch that all its words share."""
    found = []
    for stem in corpus.slots[0]:
        words = [(corpus.structures[w], corpus.surfaces[w]) for w in corpus.words_of[stem]]
        core, pieces = reduce(_shared_stretch, (surface for _, surface in words)), []
        for structure, surface in words if len(words) > 1 and core else ():
            before, _, after = surface.partition(core)
            at = structure.index(stem)
            sides = (structure[:at], before), (structure[at + 1 :], after)
            pieces += [(affixes[0], piece) for affixes, piece in sides if len(affixes) == 1]
        found.append(pieces)
    return list(filter(None, found))


def _counted(paradigms: Iterable[_Pieces]) -> dict[int, Counter[LabelString]]:
    counts = defaultdict[int, Counter[LabelString]](Counter)
    for affix, piece in chain.from_iterable(paradigms):
        counts[affix][piece] += 1
    return counts


def _shared_stretch(first: LabelString, second: LabelString) -> LabelString:
    start, _, size = longest_shared(first, second)
    return first[start : start + size]


def completed(scorer: CorpusScorer, known: Mapping[str, LabelString]) -> Lexicon:
    """Return a first lexicon in which some affixes are given."""
    corpus = scorer.corpus
    lexicon = corpus.numbered(known)
    if any(corpus.names[affix] not in known for affix in corpus.affixes):
        lexicon = _affixes(corpus, _estimated_lengths(corpus))
        lexicon = tuple(map(known.get, corpus.names, lexicon))
    return with_stems(scorer, lexicon).lexicon


def with_stems(scorer: CorpusScorer, lexicon: Lexicon) -> Hypothesis:
    """Give each stem the best of the pieces that its affixes leave of its words."""
    corpus, lenient = scorer.corpus, scorer.varied(prices=_LENIENT)
    pool = corpus.pool_of(lexicon, stem_cuts(corpus, corpus.pinned(lexicon)))
    return lenient.baseline(scorer.restrictions.trusted, scorer.counted(pool))


def stem_cuts(corpus: Corpus, lexicon: Lexicon) -> dict[int, list[LabelString]]:
    """Return for each stem what is left of its words without their affixes, or a segment more."""
    cuts = {}
    for stem in corpus.slots[0]:
        exact, longer = [], []
        for word in corpus.words_of[stem]:
            structure, surface = corpus.structures[word], corpus.surfaces[word]
            at, sizes = structure.index(stem), [len(lexicon[m]) for m in structure]
            start, end = sum(sizes[:at]), max(len(surface) - sum(sizes[at + 1 :]), 0)
            exact.append(surface[start:end])
            longer += [surface[start : end + 1], surface[max(start - 1, 0) : end]]
        commonest = [form for form, _ in Counter(exact).most_common()]
        cuts[stem] = list(dict.fromkeys(commonest + longer))[:MAX_CANDIDATES]
    return cuts


def _estimated_lengths(corpus: Corpus) -> _Lengths:
    """Fit the lengths of words by least squares, with the shortest affixes that will do."""
    affixes = corpus.affixes
    column = {morpheme: index for index, morpheme in enumerate(affixes)}
    counts = np.zeros((len(corpus), len(affixes) + 1))
    counts[:, -1] = list(map(len, corpus.surfaces))
    for word, structure in enumerate(corpus.structures):
        np.add.at(counts[word], [column[m] for m in structure if m in column], 1)
    for stem in corpus.slots[0]:
        # A stem's own length drops out of the differences between its words.
        counts[corpus.words_of[stem]] -= counts[corpus.words_of[stem]].mean(axis=0)
    lengths = np.zeros(len(corpus.words_of))
    lengths[affixes] = np.linalg.lstsq(counts[:, :-1], counts[:, -1], rcond=1e-8)[0]
    for series in _series(corpus):
        lengths[series] -= lengths[series].min(initial=0)
    return tuple(np.floor(lengths + 0.5 + 1e-6).astype(int).tolist())


def _series(corpus: Corpus) -> Iterator[list[int]]:
    """Yield the affixes of each slot in the sets that share stems, as verbs' and nouns' do not."""
    stems = set(corpus.slots[0])
    for slot in corpus.slots[1:]:
        series: list[tuple[set[int], list[int]]] = []
        for affix in slot:
            hosts = {m for word in corpus.words_of[affix] for m in corpus.structures[word]} & stems
            linked = [entry for entry in series if entry[0] & hosts]
            series = [entry for entry in series if not entry[0] & hosts]
            members = sorted([affix, *(m for _, others in linked for m in others)])
            series.append((hosts.union(*(others for others, _ in linked)), members))
        yield from (members for _, members in series)


def _moves(corpus: Corpus) -> list[tuple[list[int], int]]:
    together = [(s, step) for s in _series(corpus) for step in (*range(1, _MAX_SHIFT + 1), -1)]
    return together + [([affix], step) for affix in corpus.affixes for step in (1, -1, 2)]


def _moved(lengths: _Lengths, morphemes: list[int], step: int) -> _Lengths:
    moving = set(morphemes)
    return tuple(max(n + step, 0) if m in moving else n for m, n in enumerate(lengths))


def _affixes(corpus: Corpus, lengths: _Lengths) -> Lexicon:
    """Cut affixes off both ends of each word, and give each its most typical piece."""
    stems = set(corpus.slots[0])
    pieces: list[Counter[LabelString]] = [Counter() for _ in lengths]
    for structure, surface in zip(corpus.structures, corpus.surfaces, strict=True):
        at = next((i for i, m in enumerate(structure) if m in stems), len(structure))
        start, end = 0, len(surface)
        for morpheme in structure[:at]:
            pieces[morpheme][surface[start : start + lengths[morpheme]]] += 1
            start += lengths[morpheme]
        for morpheme in structure[:at:-1]:
            piece = surface[max(end - lengths[morpheme], 0) : end]
            pieces[morpheme][piece] += 1
            end -= len(piece)
    return tuple(map(_most_typical, pieces))


def _most_typical(pieces: Counter[LabelString]) -> LabelString:
    votes: Counter[tuple[int, str]] = Counter()
    for piece, count in pieces.items():
        votes.update(dict.fromkeys(enumerate(piece), count))
    return max(pieces, key=lambda piece: sum(votes[v] for v in enumerate(piece)), default="")
