"""Races the examples, at full size, against their twins. Fails if their answers differ."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from math import isclose
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from scipy.sparse import save_npz

from calls.run import tuning
from programs.inputs import INPUTS
from report import number, table

PEERS = {
    "spin_chain": "SciPy",
    "poisson": "SciPy with PyAMG",
    "bratu": "SciPy",
    "heat_gradient": "JAX",
    "principal_components": "SciPy",
    "graph_network": "PyTorch",
    "cp_and_tucker": "NumPy with SciPy",
    "triangles": "GraphBLAS",
}
ROUNDS, LEAST_RATIO = 3, 1.5


@dataclass(frozen=True)
class Run:
    seconds: float
    mib: float
    answers: dict[str, float]


def run(command: list[str], settings: dict[str, str]) -> Run:
    """GNU time measures the peak, since a child of this process would inherit its own."""
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%M", *command], env=os.environ | settings, capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    answers = {name: float(value) for name, value in re.findall("(.*): (.*)", done.stdout)}
    kib = int(done.stderr.split()[-1]) - answers.pop("kib", 0)
    return Run(answers.pop("seconds", seconds), kib / 1024, answers)


def agree(name: str, ours: Run, theirs: Run) -> bool:
    tolerance = 1e-4 if name == "graph_network" else 1e-7  # that one is in float32
    return ours.answers.keys() == theirs.answers.keys() and all(
        isclose(value, theirs.answers[key], rel_tol=tolerance)
        for key, value in ours.answers.items()
    )


def main() -> bool:
    parser = argparse.ArgumentParser("scripts/bench programs", description=__doc__)
    parser.add_argument("rows", nargs="?", default="", help="a regex on the programs' names")
    parser.add_argument("--examples", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--graphblas-python", required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    names = [name for name in PEERS if re.search(args.rows, name)]
    if not names:
        parser.error(f"no program matches; they are {', '.join(PEERS)}")
    print(table(["Program", "Peer", "Seconds", "The peer's", "Ratio", "MiB", "The peer's", ""], []))
    ratios, all_agree = [], True
    for name in names:
        python = args.graphblas_python if PEERS[name] == "GraphBLAS" else sys.executable
        with tempfile.TemporaryDirectory(prefix="sparsor-bench-") as folder:
            files = [f"{folder}/input.npz"] if name in INPUTS else []
            for file in files:
                save_npz(file, INPUTS[name](np.random.default_rng(1)), compressed=False)
            example, twin = (
                [str(args.examples / name), *files],
                [python, "-B", "-m", f"programs.{name}", *files],
            )
            turns = [(run(example, {}), run(twin, tuning(PEERS[name]))) for _ in range(ROUNDS)]
            plain = run(twin, {})  # keeping freed memory makes it faster, but larger
        ours = median(mine.seconds for mine, _ in turns)
        theirs = min(plain.seconds, median(other.seconds for _, other in turns))
        mib, their_mib = median(mine.mib for mine, _ in turns), min(plain.mib, turns[0][1].mib)
        ratios.append(theirs / ours)
        misses = ["time"] * (ratios[-1] < LEAST_RATIO) + ["memory"] * (mib > their_mib)
        verdict = f"**missed in {' and '.join(misses)}**" if misses else "met"
        if not agree(name, *turns[0]):
            all_agree, verdict = False, f"**{turns[0][0].answers} differs from {plain.answers}**"
        figures = map(number, (ours, theirs, ratios[-1], mib, their_mib))
        print(f"| {' | '.join([name, PEERS[name], *figures, verdict])} |", flush=True)
    print(f"\nGeometric mean: {geometric_mean(ratios):.2f}")
    return all_agree


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
