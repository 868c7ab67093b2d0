"""Attested stress patterns, as functions that share no code with the library.

Each takes a word's syllables, and gives 1 for main stress and 2 for secondary at their places.
They are model-written idealizations of the named languages, and leave out lexical exceptions.
"""

from typing import NamedTuple


class Syllable(NamedTuple):
    onset: str
    vowel: str
    coda: str

    @property
    def is_long(self):
        return len(self.vowel) > 1

    @property
    def is_heavy(self):
        return self.is_long or bool(self.coda)

    @property
    def weight(self):
        return self.is_long + bool(self.coda)


def main_on(index):
    return lambda word: {max(min(index, len(word) - 1), -len(word)) % len(word): 1}


def latin(word, is_heavy=lambda syllable: syllable.is_heavy):
    return main_on(-2 if len(word) > 1 and is_heavy(word[-2]) else -3)(word)


def unbounded(which, otherwise, weight="is_heavy"):
    def pattern(word):
        heavy = [n for n, syllable in enumerate(word) if getattr(syllable, weight)]
        return {(heavy[which] if heavy else otherwise % len(word)): 1}

    return pattern


def alternating(places, main):
    """`places` gives the stressed syllables of a word's length, and `main` which is the primary."""

    def pattern(word):
        stressed = sorted(places(len(word))) or [0]
        return dict.fromkeys(stressed, 2) | {stressed[main]: 1}

    return pattern


def moraic_trochees(word):
    """Every heavy syllable, and the first of two light ones, from the right. The last is main."""
    stressed, at = [], len(word) - 1
    while at >= 0:
        is_pair = at > 0 and not word[at].is_long and not word[at - 1].is_long
        stressed += [at - is_pair] * (is_pair or word[at].is_long)
        at -= 1 + is_pair
    return dict.fromkeys(stressed, 2) | {max(stressed, default=0): 1}


def iambs(word):
    """Every heavy syllable, and the second of two light ones, from the left."""
    stressed = []
    for at, syllable in enumerate(word):
        if syllable.is_heavy or (at and at - 1 not in stressed):
            stressed.append(at)
    return dict.fromkeys(stressed, 2) | {min(stressed, default=0): 1}


SIMPLE = {
    "initial (Czech)": main_on(0),
    "second (Dakota)": main_on(1),
    "final (Turkish)": main_on(-1),
    "penult (Polish)": main_on(-2),
    "antepenult (Macedonian)": main_on(-3),
    "heavy penult, else antepenult (Latin)": latin,
    "the same, by length alone": lambda word: latin(word, lambda syllable: syllable.is_long),
    "heavy final, else penult (Manam)": lambda w: main_on(-1 if w[-1].is_heavy else -2)(w),
    "long initial, else second (Ossetic)": lambda w: main_on(0 if w[0].is_long else 1)(w),
    "first long, else first (Khalkha)": unbounded(0, 0, "is_long"),
    "first heavy, else last (Kwak'wala)": unbounded(0, -1),
    "last long, else first (Selkup)": unbounded(-1, 0, "is_long"),
    "last heavy, else last (Aguacatec)": unbounded(-1, -1),
    "odd syllables (Maranungku)": alternating(lambda n: range(0, n, 2), 0),
    "odd but not last (Pintupi)": alternating(lambda n: range(0, n - 1, 2), 0),
    "even syllables (Araucanian)": alternating(lambda n: range(1, n, 2), 0),
    "odd from the right (Weri)": alternating(lambda n: range(n - 1, -1, -2), -1),
    "even from the right (Warao)": alternating(lambda n: range(n - 2, -1, -2), -1),
    "initial, and even from the right (Garawa)": alternating(
        lambda n: [0, *range(n - 2, 1, -2)], 0
    ),
    "every third from the right (Cayuvava)": alternating(lambda n: range(n - 3, -1, -3), -1),
    "moraic trochees (Fijian)": moraic_trochees,
    "iambs (Hixkaryana, with final stress)": iambs,
}


def levels(stressed, main, otherwise=0):
    """Return the stressed places, of which the first (0) or the last (-1) is the main one."""
    stressed = sorted(set(stressed)) or [otherwise]
    return dict.fromkeys(stressed, 2) | {stressed[main]: 1}


def with_secondary(main, places):
    """`places` gives the other stresses, from the word and the place of the main one."""
    return lambda w: dict.fromkeys((n for n in places(w, *main(w)) if n >= 0), 2) | main(w)


def only_main(pattern):
    return lambda word: {at: 1 for at, level in pattern(word).items() if level == 1}


def most_prominent(scale, window=lambda n: range(n)):
    """The syllable of a window that is highest on a scale. Ties go to the window's first."""
    return lambda w: {max(list(window(len(w))) or [0], key=lambda at: scale(w[at])): 1}


def last(count):
    return lambda n: range(n - 1, max(n - count, 0) - 1, -1)


def penult_first(count):
    return lambda n: [at for at in (n - 2, n - 3, n - 1) if at >= max(n - count, 0)]


def trochee_heads(weights):
    """The heads of moraic trochees, from the start of a list that says which are heavy."""
    heads, at = [], 0
    while at < len(weights):
        is_pair = weights[at : at + 2] == [False, False]
        heads += [at] * (is_pair or weights[at])
        at += 1 + is_pair
    return heads


def iamb_heads(weights, skip=False):
    """The heads of iambs. With `skip`, a light syllable is passed over between feet."""
    heads, at = [], 0
    while at < len(weights):
        at += not weights[at]
        heads += [at] * (at < len(weights))
        at += 1 + (skip and weights[at + 1 : at + 3] == [False, False] and at + 3 != len(weights))
    return heads


def heavies(word, weight="is_heavy"):
    return [bool(getattr(syllable, weight)) for syllable in word]


def arabic(pattern):
    """A superheavy final syllable has the stress. Otherwise it counts as light."""
    return lambda w: {len(w) - 1 if w[-1].weight == 2 else pattern([*heavies(w[:-1]), False]): 1}


def palestinian(weights):
    heads = trochee_heads(weights) or [0]
    is_final = heads[-1] == len(weights) - 2 and not weights[heads[-1]]
    return heads[-2] if is_final and len(heads) > 1 else heads[-1]


def finnish(word):
    """Trochees from the left, which pass over a light syllable before a heavy one."""
    stressed, at = [0], 2
    while at < len(word):
        at += at + 1 < len(word) and not word[at].is_heavy and word[at + 1].is_heavy
        stressed += [at] * (at < len(word) - 1 or word[at].is_heavy)
        at += 2
    return levels(stressed, 0)


def estonian(word):
    """Every third syllable, but a heavy one may come second. A light last one has none."""
    stressed, at = [], 0
    while at < len(word):
        stressed += [at] * (at < len(word) - 1 or word[at].is_heavy)
        at += 2 if at + 2 < len(word) and word[at + 2].is_heavy else 3
    return levels(stressed, 0)


def maithili(word):
    """The last long vowel of the last three syllables, the penult first, or else the penult."""
    return (
        most_prominent(lambda s: s.is_long, lambda n: [*range(max(n - 3, 0), n)][::-1])(word)
        if not any(s.is_long for s in word[-2:-1]) and any(s.is_long for s in word[-3:])
        else main_on(-2)(word)
    )


def klamath(word):
    long = [at for at, syllable in enumerate(word) if syllable.is_long]
    return {long[-1]: 1} if long else latin(word)


def sezer(word):
    is_early = len(word) > 2 and word[-3].is_heavy and not word[-2].is_heavy
    return main_on(-3 if is_early else -2)(word)


def sonority(*steps):
    return lambda syllable: -next(n for n, some in enumerate(steps) if syllable.vowel[0] in some)


def from_the_right(heads, word, weight):
    return [len(word) - 1 - at for at in heads(heavies(word, weight)[::-1])]


def leftward_trochees(weights):
    """Given the weights from the right, the heads of trochees, which are iambs backwards."""
    pairs = trochee_heads(weights)
    return [at + (not weights[at]) for at in pairs]


def tubatulabal(weights):
    stressed = []
    for at, is_heavy in enumerate(weights):
        stressed += [at] * (is_heavy or at - 1 not in stressed)
    return stressed


HARDER = {
    "third (Winnebago)": main_on(2),
    "heavy first, else second but not last (Hopi)": lambda w: {
        int(len(w) > 2 and not w[0].is_heavy): 1
    },
    "last nonfinal heavy, else first (Classical Arabic)": arabic(
        lambda weights: max(n for n, is_heavy in enumerate(weights) if is_heavy or not n)
    ),
    "last unmarked trochee (Cairene)": arabic(lambda weights: (trochee_heads(weights) or [0])[-1]),
    "last unmarked iamb (Creek)": lambda w: {(iamb_heads(heavies(w)) or [0])[-1]: 1},
    "first heaviest, not last (Kashmiri)": most_prominent(
        lambda s: 2 if s.is_long else s.is_heavy, lambda n: range(n - 1)
    ),
    "last heaviest, nonfinal if tied (Hindi)": most_prominent(
        lambda s: s.weight, lambda n: [*range(n - 2, -1, -1), n - 1]
    ),
    "last nonfinal long, else last long, else first (Buriat)": lambda w: {
        next((n for n in [*range(len(w) - 2, -1, -1), len(w) - 1] if w[n].is_long), 0): 1
    },
    "most sonorous of the last two (Kobon)": most_prominent(
        sonority("a", "eo", "iu", "ə"), penult_first(2)
    ),
    "last full vowel, else first (Chuvash)": lambda w: {
        max(n for n, s in enumerate(w) if s.vowel != "ə" or not n): 1
    },
    "length, then a voiceless onset, in the last three (like Pirahã)": most_prominent(
        lambda s: (s.is_long, s.onset in [*"ptks"]), last(3)
    ),
    "first with an onset, not last (Aranda)": lambda w: {int(len(w) > 2 and not w[0].onset): 1},
    "last after l or r, else penult (Spanish)": lambda w: main_on(
        -1 if w[-1].coda in ("l", "r") else -2
    )(w),
    "penult, initial, and even from the right (Indonesian)": alternating(
        lambda n: [*range(n - 2, 1, -2), *[0] * (n != 3), *[1] * (n == 3)], -1
    ),
    "penult, and odd from the left (Piro)": alternating(
        lambda n: [*range(0, n - 3, 2), max(n - 2, 0)], -1
    ),
    "trochees that skip light before heavy (Finnish)": finnish,
    "ternary from the left (Estonian)": estonian,
    "long of the last three, and initial (Maithili)": with_secondary(maithili, lambda w, main: [0]),
    "even but not last (Southern Paiute)": alternating(lambda n: range(1, n - 1, 2), 0),
    "final, long, and alternate between (Tübatulabal)": lambda w: levels(
        from_the_right(lambda x: tubatulabal(x), w, "is_long"), -1
    ),
    "initial, and odd from the right (Tauya)": alternating(
        lambda n: [0, *range(n - 1, -1, -2)], -1
    ),
    "initial and penult (Lower Sorbian)": alternating(lambda n: [0, *[n - 2] * (n > 3)], 0),
    "nonfinal iambs (Hixkaryana)": lambda w: levels(iamb_heads(heavies(w[:-1])), -1),
    "equal stress on odd syllables": lambda w: dict.fromkeys(range(0, max(len(w) - 1, 1), 2), 1),
    "last nonfinal unmarked trochee (Palestinian)": arabic(palestinian),
    "moraic trochees from the left (Cahuilla)": lambda w: levels(
        [0, *trochee_heads(heavies(w, "is_long"))], 0
    ),
    "moraic trochees from the right, first main (Nyawaygi)": lambda w: levels(
        from_the_right(leftward_trochees, w, "is_long"), 0
    ),
    "even from the right, first main (Malakmalak)": alternating(
        lambda n: [0] if n == 3 else range(n - 2, -1, -2), 0
    ),
    "iambs, last nonfinal main (Munsee)": lambda w: (
        dict.fromkeys(iamb_heads(heavies(w)), 2) | {(iamb_heads(heavies(w[:-1])) or [0])[-1]: 1}
    ),
    "ternary iambs (Chugach)": lambda w: levels(iamb_heads(heavies(w, "is_long"), True), 0),
    "second and every third (Ioway-Oto)": alternating(lambda n: range(1, n, 3), 0),
    "closed second, else first (Capanahua)": lambda w: {int(len(w) > 1 and bool(w[1].coda)): 1},
    "last long, else as Latin (Klamath)": klamath,
    "last, unless short after long (Yapese)": most_prominent(lambda s: s.is_long, last(2)),
    "last heavy, else penult (Sindhi)": unbounded(-1, -2),
    "heavy antepenult before light, else penult (Turkish names)": sezer,
    "most sonorous of the last three (Gujarati)": most_prominent(
        sonority("a", "eoiu", "ə"), penult_first(3)
    ),
    "last long, else last closed, else penult (like Mam)": lambda w: {
        max(
            range(len(w)),
            key=lambda n: (
                w[n].is_long,
                not w[n].is_long and n == len(w) - 1 and bool(w[n].coda),
                n if w[n].is_long else n == len(w) - 2,
            ),
        ): 1
    },
    "initial, and every heavy (Koya)": with_secondary(
        main_on(0), lambda w, main: [n for n, s in enumerate(w) if s.is_heavy]
    ),
    "last long, else first, and initial (Kuuku-Ya'u)": with_secondary(
        unbounded(-1, 0, "is_long"), lambda w, main: [0]
    ),
    "penult, and odd from the left with clash (Biangai)": alternating(
        lambda n: [*range(0, n - 2, 2), max(n - 2, 0)], -1
    ),
    "odd, and last (Gosiute)": alternating(lambda n: [*range(0, n, 2), n - 1], 0),
    "initial and antepenult (Georgian)": alternating(lambda n: [max(n - 3, 0), *[0] * (n > 4)], -1),
    "last, and initial (Armenian)": alternating(lambda n: [0, n - 1], -1),
    "odd, from the first onset (Banawá)": lambda w: levels(
        range(int(len(w) > 1 and not w[0].onset), len(w), 2), 0
    ),
    "Latin, and alternate before it (like English)": with_secondary(
        latin, lambda w, main: range(main - 2, -1, -2)
    ),
    "last unmarked trochee of syllables (like Bani-Hassan)": only_main(
        alternating(lambda n: range(0, n - 1, 2), -1)
    ),
    "first long of two, then alternate (Tümpisa)": with_secondary(
        most_prominent(lambda s: s.is_long, lambda n: range(min(n, 2))),
        lambda w, main: range(main + 2, len(w), 2),
    ),
}
