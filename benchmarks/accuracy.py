"""Rerun every accuracy figure of docs/benchmarks.md, and say what moved.

A benchmark takes part by having figures(data, quick). Its recorded values are in figures/NAME.json.
The exit status is 1 if a figure fell by more than its noise, or went missing.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

from common import argument_parser, print_table

RECORDS = Path(__file__).parent / "figures"
DIGITS = 6


def moves(recorded, figures, is_complete):
    """Yield (name, before, now, verdict) for each figure that is not as it was recorded."""
    for name, value, noise in figures:
        before = recorded.get(name)
        if before is None:
            yield name, "", value, "new"
        elif abs(value - before) > noise:
            yield name, before, value, "higher" if value > before else "LOWER"
        elif value != before:
            yield name, before, value, "within noise"
    measured = {figure.name for figure in figures}
    if is_complete:
        yield from ((n, value, "", "MISSING") for n, value in recorded.items() if n not in measured)


def check(name, data, quick, record):
    """Run one benchmark's figures, and return whether none is worse."""
    path = RECORDS / f"{name}.json"
    recorded = json.loads(path.read_text("utf-8")) if path.exists() else {}
    figures = [
        figure._replace(value=round(float(figure.value), DIGITS))
        for figure in import_module(name).figures(data, quick)
    ]
    moved = list(moves(recorded, figures, is_complete=not quick))
    title = f"{name}: {len(figures)} figures, {len(moved)} moved"
    if moved:
        print_table(title, ["Figure", "Recorded", "Now", ""], moved)
    else:
        print(f"\n### {title}", flush=True)
    if record:
        values = {figure.name: figure.value for figure in figures}
        path.write_text(json.dumps(values, indent=1, ensure_ascii=False) + "\n", "utf-8")
    return not any(verdict in ("LOWER", "MISSING") for *_, verdict in moved)


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("names", nargs="*", help="benchmarks to run, if not all that are recorded")
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--quick", action="store_true", help="run the part that the tests run")
    group.add_argument("--record", action="store_true", help="keep the new values")
    arguments = parser.parse_args()
    names = arguments.names or sorted(path.stem for path in RECORDS.glob("*.json"))
    passed = [check(name, arguments.data, arguments.quick, arguments.record) for name in names]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
