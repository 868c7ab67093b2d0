"""Small paradigms whose true analysis is known."""

from random import Random

import fstlearn as fl
from fstlearn.segments import FeatureTable
from fstlearn.segments.ipa import ipa_features


def stems(shapes, count, **letters):
    """Return distinct stems of shapes such as CVC. Other capitals stand for the `letters` given."""
    random, letters = Random(0), {"C": "ptkmnlsbdr", "V": "aiueo"} | letters
    found = {}
    while len(found) < count:
        found["".join(random.choice(letters[x]) for x in shapes[len(found) % len(shapes)])] = None
    return {f"s{number:02}": stem for number, stem in enumerate(found)}


def paradigms(lexicon, affixes, rules=""):
    """Return each stem in each frame, such as "{}+ta", or whatever a function makes of the stem."""
    grammar, words = fl.parse_rules(f"{rules}\n+ -> ∅"), {}
    for name, stem in lexicon.items():
        for affix, frame in affixes.items():
            form = frame(stem) if callable(frame) else frame.format(stem)
            words[(name, affix) if form.startswith(stem) else (affix, name)] = grammar(form)
    return words


def forms(analysis):
    return {name: "".join(form) for name, form in analysis.lexicon.items()}


def textbook_table(words):
    """Return IPA's features, but with a column for vowels, and syllabic left for consonants."""
    table = ipa_features({segment for form in dict(words).values() for segment in form})
    rows = {s: (*table.row(s), "-") for s in table}
    return FeatureTable([f.replace("syl", "vowel") for f in table.features] + ["syllabic"], rows)
