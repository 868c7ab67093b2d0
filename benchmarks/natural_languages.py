"""Paradigms of invented languages, each with a few processes of kinds that many languages have.

They are model-written, for developing the paradigm search apart from the textbook problems. As in
a textbook, stems are chosen so that each rule has some examples. An analysis of twenty stems is
then given all but one of the words of each further stem, and predicts the last. The costs of rules
were chosen on seeds 0 to 199.
"""

from collections import Counter, defaultdict
from functools import partial
from itertools import pairwise
from random import Random
from statistics import mean, median

from common import argument_parser, print_table, seconds, timed
from paradigms import stem_of

import fstlearn as fl
from fstlearn.lexicon.inference import likely_forms

SEGMENTS = "p t k b d ɡ m n ŋ s z ʃ t͡ʃ f v x l r w j h ʔ a e i o u aː eː iː oː uː"
# Each line has the variants of one process. A language has one variant of each of a few.
PROCESSES = """
[-son] -> [-voice] / _ # | [-son] -> [-voice] / _ {#, C}
[-son] -> [αvoice] / _ [-son αvoice] | [-son] -> [αvoice] / [-son αvoice] _
{p, t, k} -> {b, d, ɡ} / V _ V | {p, t, k, s} -> {b, d, ɡ, z} / V _ V | s -> z / V _ V
{p, t, k} -> {b, d, ɡ} / [+nasal] _ | {l, r} -> d / [+nasal] _
{p, t, k} -> {f, s, x} / V _ V | {b, d} -> {v, z} / V _ | {p, k} -> {f, x} / _ C
s -> r / V _ V | d -> r / V _ V | s -> h / _ {#, C} | l -> w / _ {#, C}
{f, s, x} -> {p, t, k} / _ {#, C} | {p, t, k} -> ʔ / _ # | m -> n / _ #
{t, s} -> {t͡ʃ, ʃ} / _ {i, iː} | k -> t͡ʃ / _ V[-back] | t -> s / _ {i, iː}
[+nasal] -> m / _ {p, b} ; [+nasal] -> n / _ {t, d, s, z} ; [+nasal] -> ŋ / _ {k, ɡ}
{p, t, k} -> {m, n, ŋ} / _ [+nasal] | n -> l / l _ | n -> l / _ l | t -> n / n _
l -> r / l _ (tier {l, r}) | s -> ʃ / ʃ _ (tier {s, ʃ})
V -> ∅ / _ V | V -> ∅ / V + _ | V[-long] -> ∅ / _ + V
{i, u} -> {j, w} / _ V | ∅ -> ʔ / V _ V | ∅ -> j / V _ V | ∅ -> w / {u, o} _ V
∅ -> i / C _ C # | ∅ -> e / C _ C {#, C} | ∅ -> a / C C _ C | ∅ -> u / C _ [+son -syl] # | ECHO
∅ -> i / [+sib] _ [+sib] | ∅ -> t / [+nasal] _ s | ∅ -> e / [-son] _ [-son] | ∅ -> n / V + _ V
[-son] -> ∅ / [+nasal] _ # | t -> ∅ / _ [+sib] | r -> ∅ / _ [+cor] | w -> ∅ / _ [+round]
a -> e / _ r | {e, o} -> a / _ r C | i -> e / _ {r, l} C | a -> o / [+lab] _ #
C -> ∅ / C _ # | C -> ∅ / C _ C | [-son] -> ∅ / _ # | [+nasal] -> ∅ / _ #
h -> ∅ / V _ V | ɡ -> ∅ / V _ V | {w, j} -> ∅ / _ {#, C} | n -> ∅ / _ s | [+son -syl] -> ∅ / C + _
V[-long] -> ∅ / V C _ C V | {i, u} -> ∅ / V C _ C V | e -> ∅ / V C _ C V
V[-long] -> ∅ / V C _ # | i -> ∅ / _ # | V -> [-long] / _ #
V -> [-long] / _ C {#, C} | V -> [-long] / _ C C | V -> [+long] / _ [-son +voice] #
{e, o} -> {i, u} / _ # | {i, u} -> {e, o} / _ # | {e, o} -> {i, u} / _ [+nasal] #
{i, u} -> {e, o} / {e, o, eː, oː} _ (output tier V) | {e, o} -> {i, u} / _ [+high] (tier V)
a -> e / _ {i, iː} (tier V) | i -> u / {u, uː} _ (output tier V) | a -> o / [+round] _ (tier V)
"""
ECHO = "∅ -> i[αback βhigh γlow δround εtense] / V[αback βhigh γlow δround εtense] C _ C {#, C}"
STEM_SHAPES = "CVC CVC CVCV CVCVC CVCVC CVCC CV CVCCV"
SUFFIX_SHAPES, PREFIX_SHAPES = "V VC CV CV CVC C VCV", "CV V VC CVC"
LEAST_EXAMPLES = 3


def language(seed, stems=20, new_stems=60):
    """Return a language's rules, the words of some stems, and those of further stems."""
    random = Random(seed)
    while not (found := _attempt(random, stems, new_stems)):
        pass
    return found


def _attempt(random, count, new_count):
    kinds = random.sample(PROCESSES.strip().splitlines(), random.randint(3, 6))
    processes = [random.choice(kind.split(" | ")).replace("ECHO", ECHO) for kind in kinds]
    named = (f"Rule{n}: {rule}" for n, each in enumerate(processes) for rule in each.split(" ; "))
    grammar = fl.parse_rules("\n".join([f"segments: {SEGMENTS}", *named, "+ -> ∅"]))
    has_length = any("long" in rule for rule in processes)
    vowels = [*"aeiouaiu", *["aː", "eː", "iː", "oː", "uː"] * has_length]
    letters = {"V": vowels, "C": [*"ptkbdɡmnslr" * 2, *random.sample("ŋzʃfvxwjhʔ", 4)]}

    def made(shapes):
        return tuple(random.choice(letters[x]) for x in random.choice(shapes.split()))

    frames = {(): ((), ())}
    for number in range(random.randint(3, 4)):
        is_prefix = random.random() < 0.15
        affix = made(PREFIX_SHAPES if is_prefix else SUFFIX_SHAPES)
        frames[f"A{number}", is_prefix] = ((*affix, "+"), ()) if is_prefix else ((), ("+", *affix))
    candidates = list(dict.fromkeys(made(STEM_SHAPES) for _ in range(12 * count)))

    def shown(stem):
        """Return the processes that apply to some of a stem's words, but not alike to all."""
        changes = Counter()
        for before, after in frames.values():
            word = (*before, *stem, *after)
            steps = [("", word), *grammar.derivation(word)]
            changes.update({b[0] for a, b in pairwise(steps) if a[1] != b[1]})
        return {name for name, words in changes.items() if words < len(frames)}

    shows, chosen = {stem: shown(stem) for stem in candidates}, []
    for name in (f"Rule{number}" for number in range(len(processes))):
        examples = [stem for stem in candidates if name in shows[stem]]
        if len(examples) < 2 * LEAST_EXAMPLES:
            return None
        chosen += examples[:LEAST_EXAMPLES]
    ordered = list(dict.fromkeys(chosen + candidates))
    # New stems are mostly such as alternate, since any grammar gets the others right.
    later = sorted(ordered[count:], key=lambda stem: random.random() - len(shows[stem]) / 4)

    def words(some, first):
        return [
            (_morphemes(f"stem{number}", cell), " ".join(grammar((*before, *stem, *after))))
            for number, stem in enumerate(some, first)
            for cell, (before, after) in frames.items()
        ]

    found = processes, words(ordered[:count], 0), words(later[:new_count], count)
    return found if all(form for _, form in found[1] + found[2]) else None


def _morphemes(stem, cell):
    if not cell:
        return (stem,)
    return (cell[0], stem) if cell[1] else (stem, cell[0])


def share_predicted(analysis, words):
    """Hide a word of each new stem that has no new segment. A stem that no form fits is a miss."""
    paradigms, random, are_right = defaultdict(list), Random(0), []
    for morphemes, form in words:
        paradigms[stem_of(morphemes)].append((morphemes, tuple(form.split())))
    for stem, known in paradigms.items():
        if all(s in analysis.paradigms.alphabet for _, form in known for s in form):
            morphemes, hidden = known.pop(random.randrange(len(known)))
            try:
                stored = likely_forms(analysis, stem, known)[:1]
                are_right.append(analysis.supposing(stem, stored, morphemes) == [hidden])
            except fl.FstlearnError:
                are_right.append(False)
    return mean(are_right)


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[1000, 1050], help="first and end")
    shares, times = [], []
    for seed in range(*parser.parse_args().seeds):
        _, words, further = language(seed)
        analysis, duration = timed(partial(fl.learn_lexicon, words))
        shares.append(share_predicted(analysis, further))
        times.append(duration)
    rows = [("Hidden cells", f"{mean(shares):.1%}"), ("Median time", seconds(median(times)))]
    print_table(f"{len(shares)} invented languages", ["Measure", "fstlearn"], rows)


if __name__ == "__main__":
    main()
