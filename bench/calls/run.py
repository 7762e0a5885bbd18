"""Times every call of the table beside its peers. Fails if a result differs from a peer's."""

import argparse
import re
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from statistics import geometric_mean, median

import chart
from calls.inputs import Inputs
from contestant import Contestant, started
from measure import COPY, OURS, PEER_TUNING
from race import Entry, race
from report import MACHINE_LIMIT, is_confirmed, number, ratio, rival, table

PEERS = {"scipy": "NumPy or SciPy", "torch": "PyTorch", "jax": "JAX", "mkl": "MKL"}
SAME_LAPACK, SOLVERS = "NumPy or SciPy on the same LAPACK", "SciPy or PyAMG"
# The families that race one peer alone, and the least ratio that each of their rows should have.
MATCHES = {
    "chains": ("JAX", 0.8),  # the others do not fuse
    "factorisations": (SAME_LAPACK, 0.9),
    "small batches": ("PyTorch", 2.0),
    "multigrid": (SOLVERS, 3.0),
    "spectra": (SOLVERS, 2.5),
}
LEAST_RATIO, LEAST_TINY_RATIO, QUICK_MS = 0.9, 0.5, 0.0002
BESIDE_CHAINS = "unfused", "Eigen", COPY


@dataclass(frozen=True)
class Outcome:
    family: str
    title: str
    inputs: str
    entries: dict[str, Entry]

    def verdict(self) -> str:
        ms, copy = self.entries[OURS].ms, self.entries.get(COPY)
        if not is_confirmed(self.entries):
            differing = [who for who, entry in self.entries.items() if entry.agrees is False]
            return f"**differs from {', '.join(differing) or 'nothing that checks it'}**"
        if self.family == "tiny":
            is_met = ratio(self.entries) >= LEAST_TINY_RATIO or ms < QUICK_MS
        else:
            least = MATCHES[self.family][1] if self.family in MATCHES else LEAST_RATIO
            is_met = ratio(self.entries) >= least
        at_limit = copy and ms <= MACHINE_LIMIT * copy.ms
        return "met" if is_met else "at the copy's speed" if at_limit else "**missed**"

    def cells(self) -> list[str]:
        ours, best = self.entries[OURS], rival(self.entries)
        first = min(e.first_ms for e in self.entries.values() if e.is_rival) / ours.first_ms
        score = f"{ratio(self.entries):.2f}" + f" (first {first:.2f})" * ("sparse" in self.family)
        theirs = f"{best.who} {number(best.ms)}"
        if self.family == "chains":
            beside = (f"{who} {number(self.entries[who].ms)}" for who in BESIDE_CHAINS)
            theirs += f" ({', '.join(beside)})"
        return [self.title, f"`{self.inputs}`", number(ours.ms), theirs, score, self.verdict()]


def tuning(who: str) -> dict[str, str]:
    """JAX allocates on worker threads, whose own arenas would give their pages back each time."""
    more = ":glibc.malloc.arena_max=1" if who == "JAX" else ""
    return {name: value + more for name, value in PEER_TUNING.items()}


def on_lapack_of(program: Contestant) -> dict[str, str]:
    """The settings that give a Python peer the BLAS and LAPACK that this program has loaded."""
    maps = Path(f"/proc/{program.process.pid}/maps").read_text()
    libraries = dict.fromkeys(
        re.findall(r"/\S*/lib(?:open)?(?:blas|lapack|mkl_rt)[^/\s]*$", maps, re.M)
    )
    return PEER_TUNING | {"LD_PRELOAD": " ".join(libraries)}


def contest(
    row: str, ours: Contestant, native: Contestant, peers: dict[str, Contestant]
) -> Outcome:
    family, expression, inputs, *titles = row.split(" | ")
    title = titles[0] if titles else f"`{expression}`"
    peers = {
        who: peers[who] for who in ([MATCHES[family][0]] if family in MATCHES else PEERS.values())
    }
    entries = [Entry(ours, row, OURS)]  # first, since the peers check the result that it writes
    entries += [Entry(peer, expression, who, is_rival=True) for who, peer in peers.items()]
    if family == "tiny":
        name = expression + " of matrices" * ("3, 3" in inputs)
        entries.append(Entry(native, name, "Eigen", is_rival=True))
    elif "sparse" in family:
        names = [who for name, who in native.entries if name == expression and "GraphBLAS" in who]
        entries += [Entry(native, expression, who, is_rival=True) for who in names]
    elif family == "chains":
        entries += [Entry(ours, row, "unfused"), Entry(native, title, "Eigen")]
        entries.append(Entry(native, "bytes", COPY))
    elif family not in MATCHES:
        entries.append(Entry(native, "bytes", COPY))
    entries = [entry for entry in entries if isfinite(entry.first_ms)]
    race(entries, seconds=0)
    return Outcome(family, title, inputs, {entry.who: entry for entry in entries})


def by_family(outcomes: list[Outcome]) -> dict[str, list[Outcome]]:
    families = defaultdict(list)
    for outcome in outcomes:
        families[outcome.family].append(outcome)
    return families


def drawn(outcomes: list[Outcome]) -> str:
    return chart.draw(
        {
            family: [
                (f"{row.title.strip('`')} of {row.inputs}", ratio(row.entries)) for row in rows
            ]
            for family, rows in by_family(outcomes).items()
        }
    )


def summary(outcomes: list[Outcome]) -> str:
    lines = []
    for family, rows in by_family(outcomes).items():
        ratios = [ratio(row.entries) for row in rows]
        misses = sum(row.verdict() == "**missed**" for row in rows)
        scores = (f"{score(ratios):.2f}" for score in (geometric_mean, median, min))
        lines.append([family, str(len(rows)), *scores, str(misses)])
    return table(["Family", "Rows", "Geometric mean", "Median", "Least", "Missed"], lines)


def main() -> bool:
    parser = argparse.ArgumentParser("scripts/bench calls", description=__doc__)
    parser.add_argument("rows", nargs="?", default="", help="a regex on 'family | call | inputs'")
    parser.add_argument("--seed", type=int, default=1, help="of the sizes and the numbers")
    parser.add_argument("--chart", type=Path, help="draw the ratios into this SVG file")
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    inputs, outcomes = Inputs(args.seed), []
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="sparsor-bench-"))

        def start(command: list[str], settings: dict[str, str] = PEER_TUNING) -> Contestant:
            return stack.enter_context(started(command, settings | {"SPARSOR_BENCH_DATA": folder}))

        ours = start([args.programs / "sparsor_calls"], {})
        rows = [row for row, who in ours.entries if who == OURS and re.search(args.rows, row)]
        if not rows:
            parser.error("no row matches")
        native = start([args.programs / "native_calls"])
        python = [sys.executable, "-B", "-m", "calls.interpreter"]
        peers = {who: start([*python, name, folder], tuning(who)) for name, who in PEERS.items()}
        peers[SOLVERS] = start([*python, "linalg", folder])
        peers[SAME_LAPACK] = start([*python, "linalg", folder], on_lapack_of(ours))
        print(", ".join(f"{name} = {size}" for name, size in inputs.sizes.items()), end="\n\n")
        print(table(["Call", "Operands", "Sparsor, ms", "Fastest peer, ms", "Ratio", ""], []))
        for row in rows:
            inputs.write(row.split(" | ")[2], Path(folder))
            outcomes.append(contest(row, ours, native, peers))
            print(f"| {' | '.join(outcomes[-1].cells())} |", flush=True)
    print(f"\n{summary(outcomes)}")
    if args.chart:
        args.chart.write_text(drawn(outcomes))
    return all(is_confirmed(outcome.entries) for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
