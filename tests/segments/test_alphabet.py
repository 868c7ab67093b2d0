import random

import pytest

import fstlearn as fl
from fstlearn.segments import Alphabet, PackedWords


@pytest.mark.parametrize(
    ("words", "known", "symbols", "spaced"),
    [
        (["ə̃ni\u0303", "t͡ʃaː", "s^ya:"], [], "a: aː n s^y t͡ʃ ĩ ə̃", False),
        (["ˈtʃa.+z"], ["tʃ"], "+ . a tʃ z ˈ", False),
        (["K AE1 T", "NG", "AE1"], [], "AE1 K NG T", True),
        (["ka ta", "ta ta ka", "ka"], [], "ka ta", True),
        (["kat", "tak", "k a t"], [], "a k t", False),
        (["aⁿdaᵐba", "ᵑɡʷadⁿ", "aⁿd͡za"], [], "a dⁿ ᵐb ᵑɡʷ ⁿd ⁿd͡z", False),
        ([("tʃ", "a"), ("[",)], [], "[ a tʃ", None),
    ],
)
def test_discovers_segments_and_spacing(words, known, symbols, spaced):
    assert Alphabet.discover(words, known) == Alphabet(tuple(symbols.split()), spaced)


@pytest.mark.parametrize(
    "words",
    [["kat", "dog", "ais krim"], ["cà phê", "bánh mì", "y a", "phở"], ["किताब", "नई किताब", "घर"]],
)
def test_a_space_in_a_solid_word_is_a_segment(words):
    alphabet = Alphabet.discover(words)
    assert alphabet == Alphabet(tuple(sorted(set("".join(words)))), False)
    assert alphabet.decode_all(alphabet.encode_all(words * 30)) == list(map(tuple, words * 30))


@pytest.mark.parametrize(
    ("word", "message"),
    [("taɡ", r"spells it 'g' \(U\+0067\)"), ("tə̃", "'ə̃'"), ("ta g", "between all the segments")],
)
def test_an_unknown_segment_is_named(word, message):
    with pytest.raises(fl.FstlearnError, match=message):
        Alphabet(("t", "a", "g", "ə")).split(word)


@pytest.mark.parametrize("seed", range(20))
def test_bulk_splitting_and_joining_agree_with_one_word_at_a_time(seed):
    rng = random.Random(seed)
    symbols = {"".join(rng.choices("abcʃ𝼆", k=rng.randint(1, 3))) for _ in range(9)} | {"ĩ"}
    alphabet = Alphabet(tuple(sorted(symbols)))
    pieces = [*alphabet.symbols * 5, "x", "i\u0303"]
    gaps = [[""], [" "], ["", " ", "  ", "\t"]][seed % 3]
    words = [rng.choice(gaps).join(rng.choices(pieces, k=rng.randint(0, 5))) for _ in range(300)]

    def split(word):
        try:
            return alphabet.split(word)
        except fl.FstlearnError:
            return None

    encoded = alphabet.encode_valid(words)
    decoded = alphabet.decode_all(encoded.words)
    assert [w if ok else None for w, ok in zip(decoded, encoded.valid, strict=True)] == [
        split(word) for word in words
    ]
    valid = [word for word in map(split, words) if word is not None]
    assert alphabet.join_all(alphabet.encode_all(valid), True) == [" ".join(w) for w in valid]


def test_ranks_order_words_by_length_and_then_labels():
    rng = random.Random(0)
    words = [tuple(rng.choices([1, 2, 256, 300], k=rng.randint(0, 3))) for _ in range(200)]
    order = sorted(set(words), key=lambda word: (len(word), word))
    assert PackedWords.pack(words).ranks().tolist() == [order.index(word) for word in words]
