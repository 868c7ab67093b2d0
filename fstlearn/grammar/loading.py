"""Opening saved grammars of every type, and other people's machines."""

import os
import re
from importlib import import_module
from pathlib import Path

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, read_bytes
from fstlearn.grammar import model_file
from fstlearn.grammar.grammar import Grammar
from fstlearn.machines.text.tokens import TokenType
from fstlearn.segments import FeatureTable

# A file chooses only among these, so loading one never runs code that it names.
_MODEL_CLASSES = {
    "grammar": ("fstlearn.grammar", "Grammar"),
    "analysis": ("fstlearn.lexicon.analysis", "Analysis"),
    "indexation": ("fstlearn.maxent.indexed", "Indexation"),
    "local": ("fstlearn.learners.merging.structured", "LocalGrammar"),
    "maxent": ("fstlearn.maxent.weighted", "MaxEntGrammar"),
    "prefix tree": ("fstlearn.learners.merging.prefix_tree", "PrefixTree"),
    "rules": ("fstlearn.grammar.written", "WrittenGrammar"),
}


def load(path: PathLike) -> Grammar:
    """Open a model that `Grammar.save` wrote."""
    record_type, record = model_file.read_record(path)
    if record_type not in _MODEL_CLASSES:
        raise FstlearnError(f"{path} holds a model of type {record_type!r}. Upgrade fstlearn.")
    module, name = _MODEL_CLASSES[record_type]
    model_class: type[Grammar] = getattr(import_module(module), name)
    try:
        return model_class.from_record(record)
    except (FstlearnError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise model_file.damaged(path) from error


def open_grammar(
    path: PathLike, *, token_type: TokenType = "byte", features: FeatureTable | None = None
) -> Grammar:
    """Open a model, a rule file (.rules), a binary FST, AT&T text, or archive.far:MEMBER.

    `token_type` is for an FST with no symbol tables, and `features` for rules and FSTs.
    """
    file, member = archive_member(path)
    suffix = file.suffix.lower()
    if suffix == ".rules":
        from fstlearn.grammar.rule_grammar import read_rules

        return read_rules(file, features)
    if suffix == ".fstl" or read_bytes(file).startswith(model_file.MAGIC):
        return load(file)
    from fstlearn.machines.text.fst_files import read_fst

    fst = read_fst(file, member)
    try:
        return Grammar.from_fst(fst, token_type, features=features)
    except FstlearnError as error:
        raise type(error)(f"{path}: {error}") from error


def archive_member(path: PathLike) -> tuple[Path, str | None]:
    """Split archive.far:MEMBER into the file and the name, which any other path lacks."""
    match = re.fullmatch(r"(.+\.far):(.+)", os.fspath(path), re.IGNORECASE)
    return (Path(match[1]), match[2]) if match else (Path(path), None)
