"""An OT system as JSON values, so that a model file can hold the one that it was learned with."""

from dataclasses import fields
from typing import Any

import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.grammar.model_file import Record, read_feature_rows
from fstlearn.machines.arcs import Arcs
from fstlearn.ot.system.acceptor import Acceptor
from fstlearn.ot.system.constraints import Constraint
from fstlearn.ot.system.file import CONSTRAINTS
from fstlearn.ot.system.gen import Gen
from fstlearn.ot.system.system import System

# A file chooses only among these, so loading one never runs code that it names.
_KINDS = {kind.__name__: kind for kind, _ in CONSTRAINTS.values()}
_ARC_COLUMNS = ("source", "ilabel", "olabel", "target", "weight")


def system_record(system: System) -> Record:
    for constraint in system.constraints:
        if type(constraint) not in _KINDS.values():
            raise FstlearnError(
                f"{constraint.name} is a constraint of your own class, which a model file cannot "
                "hold. Save the phonology alone, or pickle the result."
            )
    return {
        "segments": system.segments,
        "constraints": [[type(one).__name__, _settings(one)] for one in system.constraints],
        "gen": _settings(system.gen),
        "features": system.features.as_rows(),
        "classes": system.classes,
    }


def read_system(record: Record) -> System:
    constraints = [_KINDS[kind](**_read_settings(one)) for kind, one in record["constraints"]]
    gen, features = Gen(**_read_settings(record["gen"])), read_feature_rows(record["features"])
    return System(record["segments"], constraints, gen, features, record["classes"])


def _settings(part: Gen | Constraint) -> Record:
    settings = {field.name: getattr(part, field.name) for field in fields(part)}
    return settings | ({"fst": _acceptor_record(part.fst)} if isinstance(part, Acceptor) else {})


def _read_settings(record: Record) -> dict[str, Any]:
    return dict(record) | ({"fst": _read_acceptor(record["fst"])} if "fst" in record else {})


def _acceptor_record(fst: pynini.Fst) -> Record:
    arcs, table = Arcs.from_fst(fst), fst.input_symbols()
    return {
        "arcs": {name: getattr(arcs, name).tolist() for name in _ARC_COLUMNS},
        "start": arcs.start,
        "final": list(map(str, arcs.final.tolist())),  # JSON has no number for infinity.
        "symbols": None if table is None else [table.name(), list(table)],
    }


def _read_acceptor(record: Record) -> pynini.Fst:
    final = list(map(float, record["final"]))
    fst = Arcs.build(**record["arcs"], final=final, start=int(record["start"])).to_fst()
    if record["symbols"] is not None:
        name, symbols = record["symbols"]
        table = pynini.SymbolTable(name)
        for label, symbol in symbols:
            table.add_symbol(symbol, label)
        fst.set_input_symbols(table).set_output_symbols(table)
    return fst
