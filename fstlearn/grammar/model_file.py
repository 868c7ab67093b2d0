"""The model file: one JSON document, compressed with gzip, whose checksum catches any damage."""

import gzip
import json
import zlib
from dataclasses import asdict, replace
from importlib import import_module
from itertools import pairwise
from typing import Any

import numpy as np

from fstlearn.base import limits
from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, read_bytes, write_atomically
from fstlearn.grammar.cascade import Cascade
from fstlearn.grammar.rule_cascade import OpenRuleCascade, RuleCascade
from fstlearn.grammar.weighted_cascade import WeightedCascade
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.transducer import Transducer
from fstlearn.rules import RuleSystem, parse_rules
from fstlearn.rules.syntax.declarations import Declarations
from fstlearn.rules.syntax.prosodic_lines import prosodic_text
from fstlearn.rules.weighted.competition import (
    NO_TIER,
    Competition,
    Rewrite,
    RuleTable,
    TierSide,
    listed_class,
)
from fstlearn.segments import Alphabet, FeatureTable
from fstlearn.segments.chart import ipa_chart

Record = dict[str, Any]

FORMAT = "fstlearn model"
VERSION = 2
MAGIC = b"\x1f\x8b"

# A file chooses only among these, so loading one never runs code that it names.
_MODEL_CLASSES = {
    "grammar": ("fstlearn.grammar", "Grammar"),
    "rules": ("fstlearn.grammar", "Grammar"),  # Only in version 1.
    "analysis": ("fstlearn.lexicon.analysis", "Analysis"),
    "indexation": ("fstlearn.maxent.indexed", "Indexation"),
    "inflector": ("fstlearn.lexicon.inflection.inflector", "Inflector"),
    "local": ("fstlearn.learners.merging.structured", "LocalGrammar"),
    "maxent": ("fstlearn.maxent.weighted", "MaxEntGrammar"),
    "ordered": ("fstlearn.learners.cascade.result", "OrderedGrammar"),
    "prefix tree": ("fstlearn.learners.merging.prefix_tree", "PrefixTree"),
}


def write_record(path: PathLike, record_type: str, record: Record) -> None:
    """Write a model. The same model always gives the same bytes."""
    document = {"format": FORMAT, "version": VERSION, "type": record_type, "model": record}
    text = json.dumps(document, separators=(",", ":"))
    write_atomically(path, gzip.compress(text.encode(), compresslevel=3, mtime=0))


def read_record(path: PathLike) -> tuple[int, str, Record]:
    """Return the format version of a file, the type of its model, and its record."""
    foreign = FstlearnError(f"{path} is not an fstlearn model. Make one with fstlearn learn.")
    data = read_bytes(path)
    if not data.startswith(MAGIC):
        raise foreign
    unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        text = unpacker.decompress(data, limits.FILE_BYTES)
    except zlib.error as error:
        raise damaged(path) from error
    if not unpacker.eof:
        raise damaged(path)
    try:
        document = json.loads(text)
        name, version = document["format"], int(document["version"])
        content = version, str(document["type"]), document["model"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise foreign from error
    if name != FORMAT:
        raise foreign
    if version > VERSION:
        raise FstlearnError(
            f"{path} has format version {version}, and this fstlearn reads up to {VERSION}."
            " Upgrade fstlearn."
        )
    return content


def model_class(record_type: str, path: PathLike) -> Any:
    """Return the subclass of Grammar that reads a type of record."""
    if record_type not in _MODEL_CLASSES:
        raise FstlearnError(f"{path} holds a model of type {record_type!r}. Upgrade fstlearn.")
    module, name = _MODEL_CLASSES[record_type]
    return getattr(import_module(module), name)


def damaged(path: PathLike) -> FstlearnError:
    """Return the error for a model file that cannot be read whole."""
    return FstlearnError(f"{path} is truncated or damaged. Copy it again, or learn it again.")


def cascade_record(cascade: Cascade) -> Record:
    """Return a cascade as JSON values. Machine i reads alphabet i, and writes the next."""
    if isinstance(cascade, WeightedCascade):
        return {"competition": _competition_record(cascade.competition)}
    rules = None if cascade.rules is None else rules_record(cascade.rules)
    if rules and isinstance(cascade, OpenRuleCascade):
        chart = cascade.open_rules.repertoire.chart
        rules["open"] = "table" if chart is None else "ipa" if chart.is_corrected else "panphon"
    inner = [machine.inputs for machine in cascade.machines[1:]]
    return {
        "alphabets": list(map(alphabet_record, [cascade.inputs, *inner, cascade.outputs])),
        "machines": [_machine_record(machine) for machine in cascade.machines],
        "sums": cascade.sums,
        "arc_type": cascade.arc_type,
        "rules": rules,
    }


def read_cascade(record: Record) -> Cascade:
    """Return the cascade of a record. One that is not consistent raises ValueError."""
    if "competition" in record:
        return WeightedCascade(_read_competition(record["competition"]))
    sides = pairwise(map(read_alphabet, record["alphabets"]))
    machines = [_read_machine(m, *both) for m, both in zip(record["machines"], sides, strict=True)]
    if (rules := record["rules"]) is None:
        return Cascade.of(*machines, sums=bool(record["sums"]), arc_type=record["arc_type"])
    parts = _read_rules(rules), machines[0].inputs, machines[-1].outputs, machines
    if rules["open"] is None:
        return RuleCascade(*parts)
    chart = None if rules["open"] == "table" else ipa_chart(corrected=rules["open"] == "ipa")
    return OpenRuleCascade(*parts, chart=chart)


def rules_record(rules: RuleSystem) -> Record:
    """Return rules as JSON values. All that their notation can say is kept as text."""
    declarations = Declarations(segments=rules.features.segments, nearest=rules.nearest)
    lines = [rules, *prosodic_text(rules.suprasegmentals, rules.features), declarations]
    return {"text": "\n".join(map(str, lines)), "features": rules.features.as_rows(), "open": None}


def _read_rules(record: Record) -> RuleSystem:
    return parse_rules(record["text"], read_feature_rows(record["features"]))


def _competition_record(rules: Competition) -> Record:
    """Only the rules are kept, since their machines take less time to make than to read."""
    alphabets = rules.symbols, rules.inputs, rules.outputs
    return {
        "alphabets": list(map(alphabet_record, alphabets)),
        "classes": [(segments.among, segments.edge, segments.name) for segments in rules.classes],
        "changes": [[rules.rewrites[number] for number in change] for change in rules.changes],
        "contexts": rules.contexts,
        "rules": [column.tolist() for column in (rules.change, rules.context, rules.weight)],
        "decomposes": rules.decomposes,
    }


def _read_competition(record: Record) -> Competition:
    symbols, inputs, outputs = map(read_alphabet, record["alphabets"])
    classes = [listed_class(*fields) for fields in record["classes"]]
    changes = [tuple(Rewrite(x, tuple(y)) for x, y in change) for change in record["changes"]]
    contexts = [
        tuple(TierSide(*run)._replace(classes=tuple(run[-1])) for run in runs)
        for runs in record["contexts"]
    ]
    _check_range(
        [x for change in changes for r in change for x in (r.reads, *r.writes)], 1, len(symbols)
    )
    numbers = [n for runs in contexts for run in runs for n in (run.tier, *run.classes)]
    _check_range(numbers, NO_TIER, len(classes) - 1)
    rules = [
        (changes[a], contexts[b], weight) for a, b, weight in zip(*record["rules"], strict=True)
    ]
    decomposes = bool(record["decomposes"])
    return Competition.of(symbols, inputs, outputs, decomposes, classes, RuleTable.of(rules))


def alphabet_record(alphabet: Alphabet) -> Record:
    """Return an alphabet as JSON values."""
    return asdict(alphabet)


def read_alphabet(record: Record) -> Alphabet:
    """Return the alphabet of a record."""
    symbols, generated = (tuple(map(str, record[name])) for name in ("symbols", "generated"))
    return Alphabet(symbols, record["spaced"], bool(record["is_text"]), generated)


def read_feature_rows(rows: list[list[str]] | None) -> FeatureTable | None:
    """Return the table whose `as_rows` these are."""
    return FeatureTable(rows[0][1:], {row[0]: row[1:] for row in rows[1:]}) if rows else None


def _machine_record(transducer: Transducer) -> Record:
    """Return a machine as JSON values, in which an infinite weight is null."""
    machine = transducer.source
    record: Record
    if isinstance(machine, Subsequential):
        arcs, record = machine.arcs, {"strings": machine.strings, "initial": machine.initial}
        record["is_minimal"] = machine.is_minimal
    else:
        arcs, record = Arcs.from_fst(machine), {"arc_type": machine.arc_type()}
    record |= {name: getattr(arcs, name).tolist() for name in _INTEGER_COLUMNS}
    for name in ("weight", "final"):
        weights = getattr(arcs, name)
        record[name] = [w if w < np.inf else None for w in weights.tolist()] if weights.any() else 0
    return record | {"start": arcs.start, "right_to_left": transducer.right_to_left}


_INTEGER_COLUMNS = {"offsets": np.int64, "ilabel": np.int32, "olabel": np.int32, "target": np.int32}


def _read_machine(record: Record, inputs: Alphabet, outputs: Alphabet) -> Transducer:
    columns: Record = {name: np.array(record[name], t) for name, t in _INTEGER_COLUMNS.items()}
    for name, size in (("weight", len(record["target"])), ("final", len(record["offsets"]) - 1)):
        weights = np.broadcast_to(np.array(record[name], dtype=np.float64), size)
        columns[name] = np.where(np.isnan(weights), np.inf, weights)
    arcs = Arcs(start=int(record["start"]), **columns)
    fst = arcs.to_fst(record.get("arc_type", "standard"))
    _check_range(arcs.ilabel, 0, len(inputs))
    if "strings" not in record:
        _check_range(arcs.olabel, 0, len(outputs))
        return Transducer(fst, inputs, outputs, bool(record["right_to_left"]))
    machine = Subsequential(arcs, tuple(map(tuple, record["strings"])), tuple(record["initial"]))
    _check_range(np.append(arcs.olabel, arcs.final[arcs.is_final]), 0, len(machine.strings) - 1)
    _check_range([x for s in (machine.initial, *machine.strings) for x in s], 1, len(outputs))
    machine = replace(machine, is_minimal=bool(record["is_minimal"]))
    return Transducer(machine, inputs, outputs, bool(record["right_to_left"]))


def _check_range(values: Any, low: int, high: int) -> None:
    if len(values) and not low <= np.min(values) <= np.max(values) <= high:
        raise ValueError("a label is out of range")
