"""Times Sparsor beside its peers and prints the ratios. Fails if a result differs from a peer's."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import chart
import report
from data import PATTERNS, Data
from generate import generate
from measure import Contest, Results
from rows import ROWS, Row


def show(title: str, table: str) -> None:
    if table:
        print(f"## {title}\n\n{table}\n", flush=True)


def write_inputs(data: Data, rows: list[Row], pattern: str, scale: int = 1) -> None:
    generate(data, pattern, scale, with_file=any(row.group == "files" for row in rows))


def compare(contest: Contest, rows: list[Row], pattern: str) -> Results:
    write_inputs(contest.data, rows, pattern)
    results = contest.against_peers(rows)
    show(f"{pattern.capitalize()} pattern", report.comparison(results))
    return results


def scale_up(contest: Contest, rows: list[Row]) -> None:
    if bound := [row for row in rows if row.compute_bound]:
        show("One thread against two", report.threads(contest.by_threads(bound)))
    if growing := [row for row in rows if row.grows]:
        large = Data(contest.data.folder / "tenfold")
        write_inputs(large, growing, "uniform", 10)
        show("Ten times the size", report.growth(contest.by_size(growing, large)))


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
    rows = [row for row in ROWS if re.search(args.rows, row.name) or args.rows == row.group]
    if not rows:
        parser.error(f"no row matches; the rows are {', '.join(row.name for row in ROWS)}")

    with tempfile.TemporaryDirectory(prefix="sparsor-bench-") as folder:
        contest = Contest(args.programs, args.tensorflow_python, Data(Path(folder)))
        results = compare(contest, rows, args.pattern)
        show("Memory of a sparse unary op", report.memory(results))
        if args.chart:
            groups: dict[str, list[tuple[str, float]]] = {row.group: [] for row in rows}
            for row in rows:
                groups[row.group].append((row.title, report.ratio(results[row])))
            args.chart.write_text(chart.draw(groups))
        checked = [*results.values()]
        if args.full:
            scale_up(contest, rows)
            patterned = [row for row in rows if row.is_patterned]
            for pattern in PATTERNS[1:] if patterned else ():
                checked += compare(contest, patterned, pattern).values()
    return all(map(report.is_confirmed, checked))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
