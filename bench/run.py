"""Times Sparsor beside its peers and prints the ratios. Fails if a result differs from a peer's."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import scipy.io
import scipy.sparse

import chart
import report
from data import PATTERNS, Data, generate
from measure import Contest, Result
from rows import ROWS, Row


def prepare(data: Data, rows: list[Row], pattern: str, scale: int) -> list[str]:
    """Writes the inputs, and returns the rows' names."""
    generate(data, pattern, scale)
    if any(row.group == "files" for row in rows):
        listed = data.entries("matrix")
        matrix = scipy.sparse.coo_array((listed.values, tuple(listed.indices.T)), listed.shape)
        scipy.io.mmwrite(data.folder / "matrix.mtx", matrix, symmetry="general")
    return [row.name for row in rows]


def choose(pattern: str) -> list[Row]:
    chosen = [row for row in ROWS if re.search(pattern, row.name) or pattern == row.group]
    return [row for row in ROWS if any(row.name in (c.name, c.against) for c in chosen)]


def show(title: str, table: str) -> None:
    print(f"## {title}\n\n{table}\n", flush=True)


def compare(contest: Contest, rows: list[Row], pattern: str) -> dict[str, Result]:
    results = contest.time_all(prepare(contest.data, rows, pattern, 1))
    show(f"{pattern.capitalize()} pattern", report.comparison(rows, results))
    return results


def go_further(contest: Contest, rows: list[Row], usual: dict[str, Result]) -> list[Result]:
    """One thread, the other patterns, and ten times the size. Returns the checked results."""
    bound = [row for row in rows if row.compute_bound]
    if bound:
        alone, pair = (contest.time_sparsor([row.name for row in bound], n) for n in (1, 2))
        show("One thread against two", report.threads(bound, alone, pair))
    checked: list[Result] = []
    if sparse := [row for row in rows if row.group == "sparse"]:
        for pattern in PATTERNS[1:]:
            checked += compare(contest, sparse, pattern).values()
    if growing := [row for row in rows if row.group in ("unary", "sparse")]:
        large = contest.time_sparsor(prepare(contest.data, growing, "uniform", 10), checked=False)
        show("Ten times the size", report.growth(growing, usual, large))
    return checked


def main() -> bool:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="?", default="", help="a group, or a regex on row names")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--pattern", choices=PATTERNS, default="uniform", help="of sparse inputs")
    scope.add_argument("--full", action="store_true", help="all patterns, one thread, tenfold size")
    parser.add_argument("--chart", type=Path, help="draw the ratios into this SVG file")
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--tensorflow-python", required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    rows = choose(args.rows)
    if not rows:
        parser.error(f"no row matches; the rows are {', '.join(row.name for row in ROWS)}")

    with tempfile.TemporaryDirectory(prefix="sparsor-bench-") as folder:
        contest = Contest(args.programs, args.tensorflow_python, Data(Path(folder)))
        results = compare(contest, rows, args.pattern)
        if args.chart:
            args.chart.write_text(
                chart.draw([(r.title, report.ratio(r, results), r.target) for r in rows])
            )
        further = go_further(contest, rows, results) if args.full else []
    return all(map(report.is_confirmed, [*results.values(), *further]))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
