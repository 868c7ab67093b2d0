"""Invented languages whose affixes go by the sounds of the stem. They are model-written.

Each draws a lemma, and gives it with its paradigm. Forty lemmas often lack some letter at the edge,
so only a learner that knows natural classes can get its forms.
"""

import re
from random import Random

VOWELS = "aeiou"


def stem(random, consonants="ptkbdgmnslrfvz", vowels=VOWELS, sizes=(2, 3), closed=0.5):
    count = random.choice(sizes)
    syllables = "".join(random.choice(consonants) + random.choice(vowels) for _ in range(count))
    return syllables + random.choice(consonants) * (random.random() < closed)


def place_assimilation(random):
    x = stem(random, "ptkbdgmnsl")
    nasal = "m" if x[0] in "pbm" else "ŋ" if x[0] in "kg" else "n"
    return x, {"ADJ;NEG": f"i{nasal}{x}", "ADJ;CMPR": x + "er"}


def nasal_substitution(random):
    x = stem(random, "ptkbdgslrmn")[random.random() < 0.15 :]
    nasals = dict(zip("ptksbdg", "mnŋɲmnŋ", strict=True)) | dict.fromkeys(VOWELS, "ŋ")
    return x, {"V;ACT": "mə" + nasals.get(x[0], "") + x[x[0] in "ptks" :], "V;PASS": "di" + x}


def voicing_and_epenthesis(random):
    x = stem(random, "ptkbdgmnslrfvzʃ", closed=0.85)
    s, t = "st" if x[-1] in "ptkfsʃ" else "zd"
    return x, {
        "N;PL": x + ("iz" if x[-1] in "szʃ" else s),
        "V;PST": x + ("id" if x[-1] in "td" else t),
    }


def odd_and_even_syllables(random):
    x = stem(random, sizes=(2, 3, 4, 5), closed=0)
    return x, {"N;ESS": x + ("dta", "n")[len(x) // 2 % 2], "N;PL": x + "k"}


def sibilant_metathesis(random):
    x = stem(random, "ptkbdgmnslrzʃ", sizes=(2,), closed=1)
    return x, {"V;REFL": f"hi{x[0]}t{x[1:]}" if x[0] in "szʃ" else "hit" + x, "V;PST": x + "ti"}


def velars_in_cyrillic(random):
    x = stem(random, "птбдмнслрвзкгх", "аоуеи", closed=1)
    return x + "а", {"N;GEN;SG": x + "ыи"[x[-1] in "кгх"], "N;DAT;SG": x + "е"}


def two_harmonies(random):
    vowels = "aıoueiöü"
    x = stem(random, "ptkbdmnslrz", vowels, closed=0.7)
    last, is_open = vowels.index(re.findall(f"[{vowels}]", x)[-1]), x[-1] in vowels
    low, high, stop = "ae"[last // 4], "ıuiü"[last // 2], "dt"[x[-1] in "ptks"]
    forms = {"N;PL": f"l{low}r", "N;ACC": "y" * is_open + high, "N;LOC": stop + low}
    forms["N;GEN"] = "n" * is_open + high + "n"
    return x, {tags: x + suffix for tags, suffix in forms.items()}


def neutral_vowels(random):
    x = stem(random, "ptkmnslrhv", random.choice(["aouie", "äöyie"]), closed=0)
    vowel = "a" if re.search("[aou]", x) else "ä"
    return x, {"N;IN+ESS": f"{x}ss{vowel}", "N;AT+ESS": f"{x}ll{vowel}", "N;GEN": x + "n"}


def epenthesis_in_a_circumfix(random):
    x = stem(random, "ptkbdgmnslrf", closed=1)
    form = x + "e" * (x[-1] in "td") + "t"
    return x + "en", {"V.PTCP": "ge" + form, "V;3": form}


LANGUAGES = (
    place_assimilation,
    nasal_substitution,
    voicing_and_epenthesis,
    odd_and_even_syllables,
    sibilant_metathesis,
    velars_in_cyrillic,
    two_harmonies,
    neutral_vowels,
    epenthesis_in_a_circumfix,
)


def task(language, seed, stems=40, new=100):
    """Return ((lemma, tags), form) pairs to learn from, and those of new lemmas to predict."""
    random, paradigms = Random(seed), {}
    while len(paradigms) < stems + new:
        paradigms.update([language(random)])
    words = [[((x, tags), form) for tags, form in own.items()] for x, own in paradigms.items()]
    return [[word for own in part for word in own] for part in (words[:stems], words[stems:])]
