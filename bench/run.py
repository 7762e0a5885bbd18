"""Times Sparsor beside its peers and prints the ratios. Fails if a result differs from a peer's."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import scipy.io
import scipy.sparse

import report
from data import PATTERNS, Data, generate
from measure import Contest
from rows import ROWS, Row


def prepare(data: Data, rows: list[Row], pattern: str, scale: int) -> None:
    generate(data, pattern, scale)
    if any(row.group == "files" for row in rows):
        listed = data.entries("matrix")
        matrix = scipy.sparse.coo_array((listed.values, tuple(listed.indices.T)), listed.shape)
        scipy.io.mmwrite(data.folder / "matrix.mtx", matrix, symmetry="general")


def choose(pattern: str) -> list[Row]:
    chosen = [row for row in ROWS if re.search(pattern, row.name) or pattern == row.group]
    return [row for row in ROWS if any(row.name in (c.name, c.against) for c in chosen)]


def main() -> bool:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="?", default="", help="a group, or a regex on row names")
    parser.add_argument("--pattern", choices=PATTERNS, default="uniform", help="of sparse inputs")
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--tensorflow-python", required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    rows = choose(args.rows)
    if not rows:
        parser.error(f"no row matches; the rows are {', '.join(row.name for row in ROWS)}")

    with tempfile.TemporaryDirectory(prefix="sparsor-bench-") as folder:
        contest = Contest(args.programs, args.tensorflow_python, Data(Path(folder)))
        prepare(contest.data, rows, args.pattern, 1)
        results = contest.time_all([row.name for row in rows])
    print(report.comparison([row for row in rows if row.name in results], results))
    return all(map(report.is_confirmed, results.values()))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
