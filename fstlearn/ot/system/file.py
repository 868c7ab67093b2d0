"""Reading a system from a TOML file. docs/ot_systems.md describes the format."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike, read_text
from fstlearn.base.tables import ColumnsLike, Records, naming_lines
from fstlearn.ot.system.acceptor import Acceptor
from fstlearn.ot.system.constraints import (
    Align,
    Ban,
    Constraint,
    Dep,
    Ident,
    Linearity,
    Max,
    Uniformity,
)
from fstlearn.ot.system.gen import Gen
from fstlearn.ot.system.inventory import names_in
from fstlearn.ot.system.places import defining
from fstlearn.ot.system.system import System
from fstlearn.segments import FeatureTable, read_features
from fstlearn.segments.word_files import read_words

_Types = tuple[type, ...]

_TEXT, _NAMES, _FLAG, _TABLE = (str,), (str, list), (bool,), (dict,)
_TYPE_NAMES = {
    str: "text in quotes",
    list: "a list of texts",
    bool: "true or false",
    int: "a whole number",
    dict: "a table",
}
_FILE: dict[str, _Types] = {
    "segments": _NAMES,
    "features": (dict, str),
    "classes": _TABLE,
    "gen": _TABLE,
    "constraints": _TABLE,
}
_GEN: dict[str, _Types] = {
    "change": (*_NAMES, bool),
    "replace": _NAMES,
    "delete": (bool, str),
    "insert": (*_NAMES, bool),
    "syllables": _TEXT,
    "nucleus": _TEXT,
    "margin": _TEXT,
    "onsets": _NAMES,
    "diphthongs": _NAMES,
    "heavy": (bool, str),
    "feet": _FLAG,
    "stress": _TEXT,
    "reorder": (*_NAMES, bool),
    "fuse": (*_NAMES, bool),
}
_IDENT_TEXTS = dict.fromkeys(["input", "output", "context", "on"], _TEXT)
CONSTRAINTS: dict[str, tuple[type[Constraint], dict[str, _Types]]] = {
    "ban": (Ban, {"ban": _NAMES, "tier": _TEXT, "focus": (int,)}),
    "align": (Align, {"align": _TEXT, "edge": _TEXT, "over": _TEXT}),
    "max": (Max, {"max": _TEXT, "context": _TEXT}),
    "dep": (Dep, {"dep": _TEXT, "context": _TEXT}),
    "ident": (Ident, {"ident": _NAMES, **_IDENT_TEXTS, "once": _FLAG}),
    "linearity": (Linearity, {"linearity": _TEXT, "context": _TEXT}),
    "uniformity": (Uniformity, {"uniformity": _TEXT, "context": _TEXT}),
    "acceptor": (Acceptor, {"acceptor": _TEXT, "token_type": _TEXT, "faithfulness": _FLAG}),
}


def load_system(path: PathLike) -> System:
    """Read an OT system. Files that it names are looked for beside it.

    Args:
        path: a TOML file of segments, GEN and constraints.

    Raises:
        FstlearnError: the file cannot be read, or has a mistake on the line that is named.
        BudgetError: GEN and the constraints need too large a machine.
    """
    text = re.sub(r"\r\n?", "\n", read_text(path))
    try:
        return _system(tomllib.loads(text), Path(path).parent)
    except tomllib.TOMLDecodeError as error:
        raise FstlearnError(
            f"{path}: not valid TOML: {error}. Put text in straight quotes, and also any name "
            'with more than ASCII letters, digits, - and _, as in "*Coda".'
        ) from None
    except FstlearnError as error:
        line = _line_of(getattr(error, "keys", ()), text)
        raise type(error)(f"{path}{f', line {line}' if line else ''}: {error}") from None


def _system(document: dict[str, Any], folder: Path) -> System:
    _check_settings(document, _FILE)
    gen, classes = document.get("gen", {}), document.get("classes", {})
    _check_settings(gen, _GEN, "gen")
    _check_settings(classes, dict.fromkeys(classes, _TEXT), "classes")
    segments = names_in(document.get("segments", ()))
    features = document.get("features")
    if isinstance(features, str):
        with defining("features"):
            features = read_features(folder / features)
        segments = segments or features.segments
    elif features is not None and segments:
        features = _feature_table(features, segments)
    listed = document.get("constraints", {})
    if not listed:
        raise FstlearnError('Add a [constraints] table with lines such as Max = { max = "[]" }.')
    constraints = [_constraint(name, settings, folder) for name, settings in listed.items()]
    return System(segments, constraints, Gen(**gen), features, classes)


def _check_settings(settings: Mapping[str, Any], known: Mapping[str, _Types], *keys: str) -> None:
    for key, value in settings.items():
        with defining(*(*keys, key)[:2]):
            if key not in known:
                hint = suggest(key, known) or f" The settings here are {', '.join(known)}."
                raise FstlearnError(f"Unknown setting {key!r}.{hint}")
            items = value if isinstance(value, list) else []
            if type(value) not in known[key] or not all(isinstance(item, str) for item in items):
                expected = ", or ".join(_TYPE_NAMES[kind] for kind in known[key])
                raise FstlearnError(f"{key} is {value!r}, but must be {expected}.")


def _feature_table(features: dict[str, Any], segments: tuple[str, ...]) -> FeatureTable:
    """Read features that list their + segments, or their + and their - segments."""
    _check_settings(features, dict.fromkeys(features, (*_NAMES, dict)), "features")
    rows: dict[str, dict[str, str]] = {segment: {} for segment in segments}
    for feature, listed in features.items():
        sides = listed if isinstance(listed, dict) else {"plus": listed}
        _check_settings(sides, {"plus": _NAMES, "minus": _NAMES}, "features", feature)
        plus, minus = (names_in(sides.get(side, ())) for side in ("plus", "minus"))
        with defining("features", feature):
            if unknown := [segment for segment in plus + minus if segment not in rows]:
                raise FstlearnError(f"{unknown[0]!r} is not one of the segments. Add it to them.")
            if both := [segment for segment in plus if segment in minus]:
                raise FstlearnError(f"{both[0]!r} is both plus and minus. Keep one.")
        for segment, row in rows.items():
            is_minus = segment in minus or "minus" not in sides
            row[feature] = "+" if segment in plus else "-" if is_minus else "0"
    return FeatureTable(features, rows)


def _constraint(name: str, settings: Any, folder: Path) -> Constraint:
    with defining("constraints", name):
        given = list(settings) if isinstance(settings, dict) else []
        kinds = [key for key in given if key in CONSTRAINTS]
        if len(kinds) != 1:
            hint = "" if kinds or not given else suggest(given[0], CONSTRAINTS)
            raise FstlearnError(
                f'Give exactly one of {", ".join(CONSTRAINTS)}, as in {{ ban = "[+coda]" }}.{hint}'
            )
        make, known = CONSTRAINTS[kinds[0]]
        _check_settings(settings, known, "constraints", name)
        options = dict(settings)
        subject = options.pop(kinds[0])
        if make is Acceptor:
            from fstlearn.machines.text.fst_files import read_fst

            subject = read_fst(folder / subject)
        return make(name, *[subject], **options)


def _line_of(keys: tuple[str, ...], text: str) -> int | None:
    """Find the line that defines a key, since tomllib keeps no positions."""
    found, start = None, 0
    for key in keys:
        pattern = rf"""^[^#\n=]*?(?<![^\s.\[])["']?{re.escape(key)}["']?[ \t]*[=.\]]"""
        if match := re.compile(pattern, re.MULTILINE).search(text, start):
            start = match.start()
            found = text.count("\n", 0, start) + 1
    return found


def read_forms(
    path: PathLike,
    system: System,
    *,
    columns: ColumnsLike | None = None,
    header: bool | None = None,
) -> Records[str]:
    """Read a list of words over a system's segments.

    Args:
        path: a file with a word on each line, or a column of them. ∅ is the empty word.
        system: the system whose segments they must be made of. With feet, they may have stress.
        columns: the column of words, by heading or by number from 1.
        header: whether the file has a header, if its names do not tell.

    Returns:
        The words, in the file's order.

    Raises:
        FstlearnError: a word has syllable dots or an unknown segment, or the file has several
            columns that could hold the words.
    """

    words = read_words(path, columns=columns, header=header, is_word=system.forms.is_output)
    with naming_lines(words):
        for word in dict.fromkeys(words):
            system.forms.split_bare(word)
    return words
