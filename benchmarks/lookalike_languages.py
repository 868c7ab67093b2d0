"""Invented languages with many devices at once, each after a real one. They are model-written.

Each draws a lemma, and gives it with its whole paradigm. Some choices are lexical, as in the real
language, so no learner can get every form of a new lemma.
"""

import re
import unicodedata
from itertools import product
from random import Random


def syllables(random, onsets, vowels, codas, counts):
    parts = [part.split(",") for part in (onsets, vowels, codas)]
    return "".join(random.choice(p) for _ in range(random.choice(counts)) for p in parts)


def turkish(random):
    """Two harmonies, voicing, buffer consonants, and 84 cells for a noun."""
    vowels = random.choice(["a,a,a,ı,o,u", "e,e,e,i,i,ö,ü", "a,e,i,u"])
    lemma = syllables(random, "b,d,g,k,m,s,t,y,ç,l,r,n", vowels, ",,,l,r,n", (1, 2, 2, 3))
    lemma = lemma.rstrip("lrn") + random.choice([*"kkkptçlrnmşz", *[""] * 6])
    softens = random.random() < (0.95 if len(lemma) > 4 else 0.3)

    def add(word, suffix):
        is_open = word[-1] in "aeıioöuü"
        suffix = re.sub(r"\(([ysn])\)", r"\1" * is_open, suffix)
        suffix = suffix.replace("(I)", "I" * (not is_open))
        if word == lemma and softens and suffix[:1] in ("A", "I"):
            word = word[:-1] + word[-1].translate(str.maketrans("kpç", "ğbc"))
        for x in suffix:
            last = "aıoueiöü".index(re.findall("[aeıioöuü]", word)[-1])
            voiced = "t" if word[-1] in "pçtkşs" else "d"
            word += {"A": "ae"[last // 4], "I": "ıuiü"[last // 2], "D": voiced}.get(x, x)
        return word

    owners = {"": "", "1S": "(I)m", "2S": "(I)n", "3S": "(s)I", "1P": "(I)mIz", "2P": "(I)nIz"}
    owners["3P"] = "lArI"
    cases = {"NOM": "", "ACC": "(y)I", "DAT": "(y)A", "LOC": "DA", "ABL": "DAn", "GEN": "(n)In"}
    forms = {}
    for case, number, owner in product(cases, ("SG", "PL"), owners):
        word = add(lemma, "lAr" * (number == "PL" and owner != "3P"))
        word = add(word, owners[owner])
        word += "n" * (owner[:1] == "3" and case != "NOM")
        forms[f"N;{case};{number}" + f";PSS{owner}" * bool(owner)] = add(word, cases[case])
    return lemma, forms


def finnish(random):
    """Harmony with neutral vowels, compounds, gradation, stem classes and compound tenses."""

    def root():
        vowels = random.choice(["a,a,o,u,i,e,aa,ai,uo", "a,o,u,i", "ä,y,ö,i,e,e,ää,ie"])
        return syllables(random, "k,t,p,s,h,l,m,v,r,j", vowels, "", (1, 1, 2))

    last = root()
    back = bool(re.search("[aou]", last))
    grades = "kk:k pp:p tt:t t:d p:v nt:nn lt:ll nk:ng mp:mm s:s l:l m:m st:st r:r ll:ll n:n v:v"
    strong, weak = (last + x for x in random.choice(grades.split()).split(":"))
    first = (root() + random.choice(["n", "s", "la", "kki", "tö"])) * (random.random() < 0.4)
    kind = random.choice([*"AAAOOUiii", "nen", "nen", "Us", "verb", "verb"])

    def spelt(word):
        word = word.translate(str.maketrans("AOU", "aou" if back else "äöy"))
        return first + re.sub("(.)(h?)V", r"\1\2\1", word)

    if kind == "verb":
        v = random.choice("AUO")
        past, forms = v.strip("A") + "i", {}
        persons = product(("SG", "PL"), "123")
        endings = "n", "t", "", "mme", "tte", "vAt"
        negatives = "en", "et", "ei", "emme", "ette", "eivät"
        for (number, person), ending, negative in zip(persons, endings, negatives, strict=True):
            stem, tags = strong if person == "3" else weak, f"{person};{number}"
            done = spelt(strong + v + ("nUt" if number == "SG" else "neet"))
            be = {"": "on", "vAt": "ovat"}.get(ending, "ole" + ending)
            forms[f"V;PRS;POS;IND;{tags}"] = spelt(stem + v + (ending or "V"))
            forms[f"V;PST;POS;IND;{tags}"] = spelt(stem + past + ending)
            forms[f"V;PRS;POS;COND;{tags}"] = spelt(strong + v + "isi" + ending)
            forms[f"V;PRS;NEG;IND;{tags}"] = f"{negative} {spelt(weak + v)}"
            forms[f"V;PRS;NEG;COND;{tags}"] = f"{negative} {spelt(strong + v)}isi"
            forms[f"V;PST;NEG;IND;{tags}"] = f"{negative} {done}"
            forms[f"V;PRS;PRF;POS;IND;{tags}"] = f"{be} {done}"
            forms[f"V;PRS;PRF;NEG;IND;{tags}"] = f"{negative} ole {done}"
        return spelt(strong + v + "A"), forms
    if kind in ("nen", "Us"):
        base, x = (strong + "i", "s") if kind == "nen" else (strong + "U", "ks")
        lemma, partitive = base + kind.strip("U"), base + "stA"
        singular, plural = [base + x + "e"] * 2, [base + x + "i"] * 2
        many, whose = plural[0] + "A", base + "sten"
    else:
        lemma, partitive = strong + kind, strong + kind + "A"
        theme = {"A": "Oi" if re.match(".[aei]", last) and back else "i", "i": "ei"}
        theme = theme.get(kind, kind + "i")
        singular, plural = ([strong + x, weak + x] for x in (kind, theme))
        many = plural[0][:-1] + ("iA" if theme == "i" else "jA")
        whose = lemma + "en" if kind == "i" else many[:-1] + "en"
    cases = {"IN+ESS": "ssA", "IN+ABL": "stA", "AT+ESS": "llA", "AT+ABL": "ltA", "AT+ALL": "lle"}
    cases |= {"TRANS": "ksi", "PRIV": "ttA", "FRML": "nA"}
    forms = {"NOM;SG": lemma, "NOM;PL": singular[1] + "t", "GEN;SG": singular[1] + "n"}
    forms |= {"GEN;PL": whose, "PRT;SG": partitive, "PRT;PL": many}
    for number, stems in (("SG", singular), ("PL", plural)):
        forms |= {f"{case};{number}": stems[case != "FRML"] + x for case, x in cases.items()}
        forms[f"IN+ALL;{number}"] = stems[0] + "h" * (stems[0][-2:] in ("Oi", "Ui", "ei")) + "Vn"
    return spelt(lemma), {f"N;{tags}": spelt(form) for tags, form in forms.items()}


def german(random):
    """Umlaut, plural classes, capitals, a circumfix, and particles that leave their verbs."""

    def root():
        onsets, codas = "b,br,f,fl,g,h,k,kl,l,m,r,sch,st,w,z", "ch,ck,d,g,l,ll,m,nd,nk,r,rt,s,t,tz"
        return syllables(random, onsets, "a,a,au,e,ei,i,ie,o,u", codas, (1,))

    def umlaut(word):
        return re.sub("(a(?=u)|(?<!a)u|a|o)", lambda m: "äöü"["aou".index(m[0])], word, count=1)

    stem = root()
    if random.random() < 0.45:
        particle = random.choice(["an", "auf", "aus", "ab", "ein", "mit", "zurück", *[""] * 8])
        prefix = random.choice(["", "", "", "be", "ver", "ent"]) * (not particle)
        e, stem = "e" * (stem[-1] in "td"), prefix + stem
        forms = {}
        present = ["e", e + "st"[stem[-1] in "sz" :], e + "t", "en", e + "t", "en"]
        endings = ["e", "est", "e", "en", "et", "en"]
        for (number, person), now, x in zip(
            product(("SG", "PL"), "123"), present, endings, strict=True
        ):
            rows = {"IND;PRS": now, "SBJV;PRS": x, "IND;PST": e + "t" + x, "SBJV;PST": e + "t" + x}
            for tags, ending in rows.items():
                forms[f"V;{tags};{person};{number}"] = f"{stem}{ending} {particle}".strip()
        forms["V.PTCP;PST"] = f"{particle}{'ge' * (not prefix)}{stem}{e}t"
        forms["V.PTCP;PRS"] = f"{particle}{stem}end"
        return f"{particle}{stem}en", forms
    first = root() * (random.random() < 0.5)
    suffix = random.choice(["", "", "", "", "e", "e", "ung", "heit", "er", "el", "chen", "in"])
    lemma = stem + suffix
    if suffix:
        plurals = {"e": "n", "ung": "en", "heit": "en", "in": "nen"}
        plural, genitive = lemma + plurals.get(suffix, ""), "s" * (suffix not in plurals)
    else:
        plural, genitive = random.choice([stem + "e", *[umlaut(stem) + "e"] * 3, stem + "en"]), "es"
    forms = {f"N;{case};SG": lemma for case in ("NOM", "ACC", "DAT")}
    forms |= {f"N;{case};PL": plural for case in ("NOM", "ACC", "GEN")}
    forms |= {"N;GEN;SG": lemma + genitive, "N;DAT;PL": plural + "n" * (plural[-1] != "n")}
    return (first + lemma).title(), {tags: (first + x).title() for tags, x in forms.items()}


def arabic(random):
    """Roots and patterns, with affixes for the person on either side."""
    root = random.sample("btjḥdrzsšṣṭʿfqklmnh", 3)
    patterns = [
        "1a2a3 a12u3 1u2i3 u12a3",
        "1a2a3 a12u3 1u2i3 u12a3",
        "1a2i3 a12a3 1u2i3 u12a3",
        "1a22a3 u1a22i3 1u22i3 u1a22a3",
        "1ā2a3 u1ā2i3 1ū2i3 u1ā2a3",
        "ʾa12a3 u12i3 ʾu12i3 u12a3",
        "ta1a22a3 ata1a22a3 tu1u22i3 uta1a22a3",
        "i1ta2a3 a1ta2i3 u1tu2i3 u1ta2a3",
        "ista12a3 asta12i3 ustu12i3 usta12a3",
    ]
    stems = random.choice(patterns).translate(dict(zip(b"123", root, strict=True))).split()
    persons = {"1;SG": "tu ʾ u a", "2;SG;MASC": "ta t u a", "2;SG;FEM": "ti t īna ī"}
    persons |= {"3;SG;MASC": "a y u a", "3;SG;FEM": "at t u a", "1;PL": "nā n u a"}
    persons |= {"2;PL;MASC": "tum t ūna ū", "2;PL;FEM": "tunna t na na", "2;DU": "tumā t āni ā"}
    persons |= {"3;PL;MASC": "ū y ūna ū", "3;PL;FEM": "na y na na", "3;DU;MASC": "ā y āni ā"}
    forms = {}
    for (person, affixes), (voice, at) in product(persons.items(), (("ACT", 0), ("PASS", 2))):
        past, prefix, indicative, subjunctive = affixes.split()
        forms[f"V;{person};PST;IND;{voice}"] = stems[at] + past
        forms[f"V;{person};IPFV;IND;{voice}"] = prefix + stems[at + 1] + indicative
        forms[f"V;{person};SBJV;{voice}"] = prefix + stems[at + 1] + subjunctive
    return stems[0] + "a", forms


def navajo(random):
    """Inflection between a preverb and the stem, with sibilant harmony and stem sets."""
    preverb = random.choice(["", "", "na", "ha", "ʼa", "chʼí", "ná", "yá", "bí", "ałtsʼá", "tá"])
    marker = random.choice(["", "", "ł", "ł", "l"])
    onset = random.choice(["b", "d", "g", "kʼ", "t", "tʼ", "n", "ts", "ch", "z", "j", "dl"])
    vowel, coda = random.choice("aeio"), random.choice(["h", "d", "ł", "s", "sh", "ʼ"])
    stems = {"IPFV": vowel * 2 + coda, "FUT": vowel + coda.strip("hdʼ").replace("s", "sh")}
    stems["FUT"] = stems["FUT"] if coda in ("sh", "ł") else vowel + ("s" if coda == "s" else "ł")
    stems["PFV"] = unicodedata.normalize("NFC", vowel + "\u0301") + {"s": "z"}.get(coda, coda)
    subjects = {
        "IPFV": "sh ni - ii oh ji",
        "FUT": "deesh díí doo dii dooh jidoo",
        "PFV": "shé shíní z shii shoo jiz",
    }
    forms = {}
    for mode, row in subjects.items():
        for person, subject in zip(
            ["1;SG", "2;SG", "3;SG", "1;DU", "2;DU", "4;SG"], row.split(), strict=True
        ):
            subject = subject.strip("-")
            if onset in ("ts", "z") or coda == "s":
                subject = subject.replace("sh", "s").replace("j", "dz")
            own = "" if subject.endswith(("sh", "s")) else marker
            own = own.replace("ł", "l") if person == "1;DU" else own
            pairs = [(person, "")] + [(person.replace("DU", "PL"), "da")] * ("DU" in person)
            for tags, plural in pairs:
                start = preverb + plural + subject
                start = (
                    start if re.match("[^aeiíoé]+[aeiíoéá]", start) else "yi" + start.lstrip("i")
                )
                forms[f"V;{mode};{tags}"] = start + own + onset + stems[mode]
    return forms["V;IPFV;3;SG"], forms


def korean(random):
    """Hangul, whose syllables hide the suffixes' edges, with harmony and contraction."""

    def jamo(text, part):
        return [unicodedata.normalize("NFD", x)[part:][:1] for x in text]

    onsets, vowels = jamo("가나다라마바사아자차카타파", 0), jamo("아아어오우이으애", 1)
    codas = jamo("악안알암앙앚앗압아아아아아", 2)
    stem = "".join(
        random.choice(part) for _ in range(random.randint(1, 2)) for part in (onsets, vowels, codas)
    )
    a, eo, o, u, i, eu, wa, wo, yeo = jamo("아어오우이으와워여", 1)
    silent, (b, n, liquid, ss) = jamo("아", 0)[0], jamo("압안알았", 2)
    is_open, is_liquid = stem[-1] in vowels, stem[-1] == liquid
    last = [x for x in stem if x in vowels][-1]
    joined = stem + silent + (a if last in (a, o) else eo)
    if is_open:
        joined = stem[:-1] + {o: wa, u: wo, i: yeo, eu: eo}.get(last, last)
    if random.random() < 0.3:
        stem, joined, is_open, is_liquid = stem + "하", stem + "해", True, False
    linked = stem if is_open or is_liquid else stem + "으"
    short = linked[:-1] if is_liquid else linked
    forms = {
        "PRS;INFM": joined,
        "PRS;POL": joined + "요",
        "PRS;FORM": short + b + "니다" if is_open or is_liquid else stem + "습니다",
        "PST;INFM": joined + ss + "어",
        "PST;POL": joined + ss + "어요",
        "PST;FORM": joined + ss + "습니다",
        "FUT;INFM": short + liquid + " 거야",
        "FUT;POL": short + liquid + " 거예요",
        "IMP;POL": short + "세요",
        "COND": linked + "면",
        "CVB": stem + "고",
        "PTCP;PST": short + n,
    }
    composed = {f"V;{tags}": unicodedata.normalize("NFC", x) for tags, x in forms.items()}
    return unicodedata.normalize("NFC", stem + "다"), composed


LANGUAGES = turkish, finnish, german, arabic, navajo, korean


def task(language, seed, size=1000, new=500):
    """Return ((lemma, tags), form) pairs to learn from and to predict, one for each lemma."""
    random, words = Random(seed), {}
    while len(words) < size + new:
        lemma, forms = language(random)
        tags = random.choice(list(forms))
        words[lemma] = (lemma, tags), forms[tags]
    found = list(words.values())
    random.shuffle(found)
    return found[:size], found[size:]
