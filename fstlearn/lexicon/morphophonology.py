"""A lexicon and a phonology together, with the words that they were learned from."""

from collections.abc import Mapping
from types import MappingProxyType

from fstlearn.grammar import Grammar
from fstlearn.lexicon.paradigms import MorphemeAlphabet, Paradigms
from fstlearn.segments import BOUNDARY, Word, WordLike


class Morphophonology:
    """What derives a word, and so all that a derivation or the inference of a new form needs.

    An `Analysis` adds what the data says about it, and is a Grammar.
    """

    def __init__(self, lexicon: Mapping[str, Word], phonology: Grammar, paradigms: Paradigms):
        self.lexicon: Mapping[str, Word] = MappingProxyType(dict(sorted(lexicon.items())))
        self.phonology = phonology
        self.paradigms = paradigms
        self._morphemes = MorphemeAlphabet(tuple(self.lexicon), spaced=True)
        self._boundary: Word = (BOUNDARY,) if BOUNDARY in phonology.input_alphabet else ()

    def underlying(self, morphemes: WordLike) -> Word:
        """Return the word that the phonology takes, with + between morphemes if it reads +.

        Raises:
            FstlearnError: A morpheme is not in the lexicon.
        """
        word: Word = ()
        for name in self._morphemes.split(morphemes):
            if form := self.lexicon[name]:
                word = word + self._boundary + form if word else form
        return word
