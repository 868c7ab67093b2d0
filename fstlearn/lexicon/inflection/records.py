"""A morphology as JSON values. What is quick to work out again is left out."""

from collections import Counter
from typing import Any

import numpy as np

from fstlearn.grammar.model_file import Record
from fstlearn.lexicon.inflection.analogy import Analogies
from fstlearn.lexicon.inflection.chooser import Chooser, ContextRule
from fstlearn.lexicon.inflection.frames import PREFIX, SHAPES, SUFFIX, Shape
from fstlearn.lexicon.inflection.keys import KeyIndex
from fstlearn.lexicon.inflection.menus import Edge, Menus, PartTally, scopes_of
from fstlearn.lexicon.inflection.morphology import Morphology
from fstlearn.lexicon.inflection.operations import PLACES, Exponence, Operation
from fstlearn.lexicon.inflection.parsing import Triple
from fstlearn.lexicon.inflection.respelling import respelt
from fstlearn.lexicon.inflection.speller import FIRST_LETTER, Speller
from fstlearn.lexicon.inflection.trust import Trial


def morphology_record(morphology: Morphology) -> Record:
    """Return what `read_morphology` takes."""
    chooser = morphology.chooser
    return {
        "words": morphology.words,
        "parsed": list(chooser.menus.tally.parsed.items()),
        "spellers": [_speller_record(speller) for _, speller in chooser.menus.edges.values()],
        "shapes": SHAPES,
        "rules": chooser.rules,
        "bare": list(chooser.bare.items()),
        "analogy": morphology.analogies.weights.tolist(),
        "trials": list(morphology.trials.items()),
    }


def read_morphology(record: Record) -> Morphology:
    """Return the morphology of a record. One that is not consistent raises ValueError."""
    words = [Triple(*map(str, word)) for word in record["words"]]
    parsed = {Triple(*map(str, w)): _read_exponence(*parts) for w, parts in record["parsed"]}
    edges = {
        kind: (Edge(kind, parsed), _read_speller(speller))
        for kind, speller in zip((PREFIX, SUFFIX), record["spellers"], strict=True)
    }
    menus = Menus(PartTally(parsed, scopes_of(parsed)), edges)
    shapes = [
        [own.index(Shape(*shape)) for shape in saved]
        for own, saved in zip(SHAPES, record["shapes"], strict=True)
    ]
    rules = [
        ContextRule(int(kind), shapes[kind][shape], int(key), str(context), float(weight))
        for kind, shape, key, context, weight in record["rules"]
    ]
    chooser = Chooser(menus, rules, {int(cell): float(w) for cell, w in record["bare"]})
    trials = Counter({Trial(*one): int(count) for one, count in record["trials"]})
    return Morphology(words, chooser, Analogies(respelt(words), menus, record["analogy"]), trials)


def _read_exponence(prefix: Any, inner: Any, suffix: Any) -> Exponence:
    operations = tuple(Operation(bool(from_end), *map(str, rest)) for from_end, *rest in inner)
    if not all(operation.place in PLACES for operation in operations):
        raise ValueError("an unknown place")
    first, last = ((str(old), str(new)) for old, new in (prefix, suffix))
    return Exponence(first, operations, last)


def _speller_record(speller: Speller) -> Record:
    cells = np.flatnonzero(speller.weights)
    return {
        "letters": speller.letters,
        "longest": speller.longest,
        "contexts": speller.contexts.keys.tolist(),
        "gaps": np.diff(cells, prepend=0).tolist(),
        "weights": speller.weights.ravel()[cells].tolist(),
    }


def _read_speller(record: Record) -> Speller:
    letters, contexts = str(record["letters"]), np.array(record["contexts"], np.uint64)
    weights: Any = np.zeros((len(contexts) + 1, FIRST_LETTER + len(letters)), np.float32)
    weights.put(np.cumsum(record["gaps"], dtype=np.int64), record["weights"])
    return Speller(letters, int(record["longest"]), KeyIndex(contexts), weights)
