"""Weighted rules for a mapping that rewrites most of a word, as spelling to sound does."""

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Flags, Indices, distinct, first_of_each
from fstlearn.induction.budget import Budget
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.sites import Tapes, segment_sites
from fstlearn.learners.sample import Sample
from fstlearn.learners.weighted.bans import find_bans
from fstlearn.learners.weighted.chunks import align_chunks
from fstlearn.learners.weighted.frames import FRAMES, FRAMES_OF_CLASSES, LONG_FRAMES, Framer
from fstlearn.learners.weighted.kinds import LetterClasses
from fstlearn.learners.weighted.training import MANY_SITES, Fitted, fit
from fstlearn.machines.pool import Pool
from fstlearn.rules.weighted.competition import (
    EDGE_LABEL,
    NEVER,
    NO_TIER,
    Competition,
    NamedClass,
    Rewrite,
    Rewrites,
    RuleTable,
    TierSide,
    TierSides,
)
from fstlearn.rules.weighted.windows import MOST_LETTERS
from fstlearn.segments import BOUNDARY, Alphabet, PackedWords, SegmentClass, features_for
from fstlearn.segments.alignment import Alignments
from fstlearn.segments.parts import made_of, parts_of


def learn_competition(sample: Sample, budget: Budget) -> Competition:
    """Return rules that compete for each letter, those most used for each letter first."""
    written = sample.input_alphabet
    parts = [parts_of(symbol, written) for symbol in written]
    letters = Alphabet(tuple(sorted({part for some in parts for part in some})))
    spelt = PackedWords.pack([[], *([letters.labels[part] for part in some] for some in parts)])
    texts = (letters, sample.inputs.spelt(spelt)), (sample.output_alphabet, sample.outputs)
    symbols = sorted({*letters, *sample.output_alphabet})
    table = features_for(symbols, sample.given_features).restrict(symbols)
    inventory = SegmentInventory(table, *texts)
    inputs, outputs = (inventory.relabelled(*text) for text in texts)
    short = np.flatnonzero(
        np.maximum(inputs.lengths, outputs.lengths) <= limits.WEIGHTED_WORD_SYMBOLS
    )
    chunked = align_chunks(inputs.take(short), outputs.take(short), inventory.edit_costs, budget)
    kept = short[chunked.kept]
    words, fitted, classes = inputs.take(kept), list[Fitted](), list[NamedClass]()
    # A letter that no aligned word has stays as it is.
    unseen = sorted(set(inventory.encode(letters.symbols)) - set(chunked.reads.tolist()))
    fixed: list[tuple[Rewrites, TierSides, float]] = [((Rewrite(x, (x,)),), (), 0) for x in unseen]
    if chunked.rewrites:
        kinds = LetterClasses(inventory, words, chunked)
        sites = segment_sites(Tapes(Alignments(words, words, words.lengths), inventory))
        is_small = len(letters) < MOST_LETTERS
        framer = Framer(sites, chunked, kinds)
        shapes = FRAMES + LONG_FRAMES * (len(sites) >= MANY_SITES)
        frames = list(filter(None, map(framer.frame, shapes if is_small else FRAMES_OF_CLASSES)))
        bans = find_bans(sites, chunked, kinds.partitions["k"]) if is_small else []
        fitted += fit(frames, words, sample.shares[kept], chunked, bans, budget)
        beside = np.union1d(inputs.labels, EDGE_LABEL)
        for is_right, _, is_banned in bans:
            for rewrite, row in zip(chunked.rewrites, is_banned[:, beside], strict=True):
                if row.any():
                    banned = kinds.classes.add(_short_class(beside, row, inventory))
                    context = (TierSide(is_right, NO_TIER, False, (banned,)),)
                    fixed.append(((rewrite,), context, NEVER))
        classes = kinds.classes.items
    fitted.append(Fitted(RuleTable.of(fixed), np.zeros(len(fixed), np.int64)))
    decomposes = letters.symbols != written.symbols
    return Competition.of(
        Alphabet(inventory.symbols),
        made_of(letters.symbols, written) if decomposes else written,
        sample.output_alphabet,
        decomposes,
        classes,
        _merged(fitted),
    )


def _merged(fitted: list[Fitted]) -> RuleTable:
    """Return one table, in order of use. Two frames may give the same rule, whose weights add."""
    changes, contexts, parts = Pool[Rewrites](), Pool[TierSides](), []
    for rules, uses in fitted:
        change = np.array(changes.add_all(rules.changes), np.int64)[rules.change]
        context = np.array(contexts.add_all(rules.contexts), np.int64)[rules.context]
        parts.append((change, context, rules.weight, uses))
    change, context, weight, uses = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(-uses / np.array([*map(len, changes.items)])[change], kind="stable")
    same = distinct(context * len(changes) + change)[1]
    first = order[first_of_each(same[order])]
    total = np.bincount(same, weight).round(9)[same[first]]
    weight = np.where(total > NEVER / 2, total, NEVER)
    return RuleTable(changes.items, contexts.items, change[first], context[first], weight)


def _short_class(labels: Indices, chosen: Flags, inventory: SegmentInventory) -> NamedClass:
    """Write some of the labels, of which the first is the edge, as a list or by the others."""
    inside, outside = (
        inventory.decode(labels[1:][mask].tolist()) for mask in (chosen[1:], ~chosen[1:])
    )
    is_negated = 0 < len(outside) < len(inside) and BOUNDARY not in inside
    written = SegmentClass((), outside if is_negated else inside, is_negated, bool(chosen[0]))
    return NamedClass(among=inside, edge=written.edge, name=str(written))
