"""Bringing the record of a model that an earlier release saved up to today's format."""

from contextlib import suppress

from fstlearn.base.errors import FstlearnError
from fstlearn.grammar.model_file import Record, read_feature_rows, rules_record
from fstlearn.rules import RuleSystem
from fstlearn.rules.syntax.declarations import Declarations
from fstlearn.rules.syntax.parser import parse_rule_file, read_declarations


def migrated(version: int, record_type: str, record: Record) -> Record:
    """Return a record of any version as one of the latest."""
    if version > 1 or record_type == "indexation":
        return record
    if record_type == "analysis":
        phonology = _one_machine(record["phonology"])
        # The ISL-2 learner's rules are only in the description.
        text = f"{phonology['description']}\nsegments: (feature table)"
        rules = record["rules"] or {"text": text, "features": phonology["features"]}
        system = parse_rule_file(rules["text"], read_feature_rows(rules["features"])).system
        # Its machine gave the regular form of an exception, and still must.
        unlisted: Record = {"held_out": None, "fixed": [], "lists_exceptions": False}
        return record | unlisted | {"phonology": phonology | {"rules": rules_record(system)}}
    record = _one_machine(record)
    if record_type == "maxent":
        record["sums"] = True
    elif record_type == "prefix tree":
        record["machines"][0]["is_minimal"] = False
    elif record_type == "rules":
        record["rules"] = _written_rules(record)
    elif record_type == "grammar":
        record["rules"] = _learned_rules(record)
    return record


def _one_machine(record: Record) -> Record:
    """Version 1 has the composed machine, and rules only in the description."""
    machine = record["machine"] | {"right_to_left": record["right_to_left"], "is_minimal": True}
    alphabets = [record["input_alphabet"], record["output_alphabet"]]
    return (
        {"arc_type": None, "sums": False, "rules": None}
        | record
        | {"alphabets": alphabets, "machines": [machine]}
    )


def _written_rules(record: Record) -> Record:
    """The saved features and segments stand in for the defaults, which have changed since."""
    is_ipa, inputs = record["table"] is None, record["input_alphabet"]["symbols"]
    text, features = record["description"], read_feature_rows(record["features"])
    declared = read_declarations(text)
    if features is None:
        raise ValueError("rules have features")
    listed = features.restrict(s for s in features if s in {*inputs, *declared.output_only})
    blocks = parse_rule_file(
        f"{text}\n{Declarations(segments=listed.segments)}", listed, names_copy=False
    ).system.blocks
    nearest = is_ipa if declared.nearest is None else declared.nearest
    beyond = ("panphon" if is_ipa else "table") if declared.is_open else None
    return rules_record(RuleSystem(blocks, listed, nearest)) | {"open": beyond}


def _learned_rules(record: Record) -> Record | None:
    """Other grammars have descriptions too: a ranking, or the steps of a composition."""
    text, table = record["description"], read_feature_rows(record["features"])
    if table is None or not text or text.startswith("% Step 1 of "):
        return None
    with suppress(FstlearnError):
        file = parse_rule_file(text, table)
        if not file.system.blocks and file.declarations.segments is None:
            return None  # It is only a comment.
        listed = [*record["input_alphabet"]["symbols"], *file.declarations.output_only]
        return rules_record(
            RuleSystem(file.system.blocks, table.restrict(listed), file.system.nearest)
        )
    return None
