"""Whether a change of features should lead to the nearest segment, where none has just its values.

Nearest results are slow to find and easy to abuse, so they are only for alternations that a quirk
of the feature table would keep one exact rule from stating.
"""

from fstlearn.base.arrays import bits_of
from fstlearn.induction.ordered.scoring import Lexicon
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.segmentation import completed, with_longest_affixes


def needs_nearest(scorer: CorpusScorer) -> bool:
    """Say whether nasals, vowels or palatals alternate in such a way."""
    first = completed(scorer, {})
    quirks = _has_unlike_nasals, _has_unlike_vowels, _has_unlike_palatals
    if any(quirk(scorer, first) for quirk in quirks):
        return True
    # A first cut may leave a prefix's nasal to the stems, where it does not alternate.
    return _has_unlike_nasals(scorer, with_longest_affixes(scorer, first))


def _has_unlike_nasals(scorer: CorpusScorer, lexicon: Lexicon) -> bool:
    """No variable assimilates nasals that have values for different features, as m and n do."""
    inventory = scorer.inventory
    nasal = inventory.table.find_feature("nasal") or ""
    nasals = inventory.having(((nasal, "+"),)) & ~inventory.nuclei
    are_unlike = len({(inventory.signs[x] == 0).tobytes() for x in bits_of(nasals)}) > 1
    return are_unlike and bool(scorer.corpus.alternating(lexicon, nasals))


def _has_unlike_vowels(scorer: CorpusScorer, lexicon: Lexicon) -> bool:
    """IPA's u is labial and its o is not, so no exact change raises both e and o."""
    inventory = scorer.inventory
    if not (labial := inventory.table.find_feature("labial")):
        return False
    pairs = scorer.corpus.alternating(lexicon, inventory.nuclei)
    changes = {frozenset(dict(inventory.difference(*pair))) for pair in pairs}
    return any(labial in features and features - {labial} in changes for features in changes)


def _has_unlike_palatals(scorer: CorpusScorer, lexicon: Lexicon) -> bool:
    """IPA's tʃ has a delayed release and its ʃ has none, so no exact change makes both."""
    inventory = scorer.inventory
    names = "anterior", "strident", "delayedrelease"
    anterior, strident, release = (inventory.table.find_feature(name) or "" for name in names)
    palatals = inventory.having(((anterior, "-"), (strident, "+")))
    # A first cut may leave an affix's vowel in the stems, so allomorphs may differ in that too.
    pairs = scorer.corpus.alternating(lexicon, inventory.attested)
    changes = (dict(inventory.difference(*x)) for x in pairs if palatals & sum(1 << y for y in x))
    return len({release in features for features in changes if anterior in features}) > 1
