"""Segments: alphabets and words, feature tables, natural classes and alignment."""

from fstlearn.segments.alphabet import Alphabet
from fstlearn.segments.class_search import describe
from fstlearn.segments.classes import VARIABLES, SegmentClass, quote
from fstlearn.segments.feature_files import read_features
from fstlearn.segments.features import FeatureTable
from fstlearn.segments.ipa import features_for, ipa_features
from fstlearn.segments.packed import PackedWords
from fstlearn.segments.words import BOUNDARY, Word, WordLike, normalize

__all__ = [
    "BOUNDARY",
    "VARIABLES",
    "Alphabet",
    "FeatureTable",
    "PackedWords",
    "SegmentClass",
    "Word",
    "WordLike",
    "describe",
    "features_for",
    "ipa_features",
    "normalize",
    "quote",
    "read_features",
]
