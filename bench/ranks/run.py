"""Times a product and a solve on ranks beside PETSc, and gives what a rank sends and holds.
Fails if a result differs."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from statistics import median
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

from report import number, table

Figures = dict[str, float]
LEAST_OVER_PETSC, LEAST_OVER_ONE_RANK = 0.9, 1.6
ROUNDS = 7


def weighted_laplacian(ends: list[Any], order: int, rng: np.random.Generator) -> Any:
    links = scipy.sparse.csr_array((rng.uniform(1, 2, len(ends[0])), ends), shape=(order, order))
    links += links.T
    return scipy.sparse.csr_array(scipy.sparse.diags_array(links.sum(1) + 0.2) - links)


def matrices(side: int, rng: np.random.Generator) -> dict[str, Any]:
    """A grid's seven-point stencil, and a mesh whose nodes are linked at random to near ones."""
    order = side**3
    nodes = np.arange(order).reshape(side, side, side)
    grid = [
        np.concatenate([np.delete(nodes, end, axis).ravel() for axis in range(3)])
        for end in (0, -1)
    ]
    starts = np.repeat(np.arange(order), 4)
    mesh = [starts, (starts + rng.integers(1, side**2, len(starts))) % order]
    return {
        name: weighted_laplacian(ends, order, rng)
        for name, ends in [("Grid", grid), ("Mesh", mesh)]
    }


def on_ranks(ranks: int, command: list[str]) -> Figures:
    binding = "core" if ranks <= len(os.sched_getaffinity(0)) else "none"
    settings = os.environ | {
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
    }
    output = subprocess.check_output(
        ["scripts/on-ranks", str(ranks), "--bind-to", binding, *command], env=settings
    )
    return dict(json.loads(output))


def judged(ratio: float, least: float) -> str:
    return f"{ratio:.2f}" + ", **missed**" * (ratio < least)


def race(name: str, ours: list[str], peer: list[str]) -> tuple[list[list[str]], bool]:
    rounds = [
        (
            on_ranks(1, ours),
            on_ranks(2, ours),
            on_ranks(1, peer),
            on_ranks(2, peer),
        )
        for _ in range(ROUNDS)
    ]
    alone, paired = (median(runs[k]["block_ms"] for runs in rounds) for k in (0, 1))
    print(f"  With no communication, SpMV on two ranks is {alone / paired:.2f} times one rank")
    rows = []
    for call, key in [("SpMV", "product_ms"), ("CG", "solve_ms")]:
        one, two, petsc_one, petsc = (
            median(run[key] for run in runs) for runs in zip(*rounds, strict=True)
        )
        ratios = judged(petsc / two, LEAST_OVER_PETSC), judged(one / two, LEAST_OVER_ONE_RANK)
        rows.append(
            [f"{name}, {call}", *map(number, (two, petsc)), *ratios, f"{petsc_one / petsc:.2f}"]
        )
    agrees = all(
        math.isclose(run[key], rounds[0][-1][key], rel_tol=tolerance)
        for run in rounds[0]
        for key, tolerance in [("product_norm", 1e-12), ("solution_norm", 1e-6)]
    )
    return rows, agrees


def costs(name: str, ranks: int, figures: Figures) -> list[str]:
    sent = figures["load_bytes"] / 1e6, figures["product_bytes"] / 1e3, figures["solve_bytes"] / 1e6
    held = (figures[key] for key in ("idle_mib", "load_mib", "peak_mib"))
    return [name, str(ranks), *(f"{x:.1f}" for x in sent), *(f"{x:.0f}" for x in held)]


def main() -> bool:
    parser = argparse.ArgumentParser("scripts/bench ranks", description=__doc__)
    parser.add_argument("--side", type=int, default=100, help="the cube root of the order")
    parser.add_argument("--seed", type=int, default=1, help="of the numbers and the mesh")
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    speeds, sizes, all_agree = [], [], True
    with tempfile.TemporaryDirectory(prefix="sparsor-bench-") as folder:
        text, binary = f"{folder}/a.mtx", f"{folder}/a.npz"
        for name, a in matrices(args.side, np.random.default_rng(args.seed)).items():
            print(f"{name}: order {a.shape[0]}, {a.nnz} entries", flush=True)
            scipy.io.mmwrite(text, a, symmetry="general")
            scipy.sparse.save_npz(binary, a, compressed=False)
            peer = ["/usr/bin/python3", "-B", "-m", "ranks.with_petsc", binary]
            rows, agrees = race(name, [args.program, text, "timed"], peer)
            speeds += rows
            all_agree &= agrees
            for ranks in (1, 2, 4, 8):
                sizes.append(costs(name, ranks, on_ranks(ranks, [args.program, text, "untimed"])))
    times = ["Sparsor, ms", "PETSc, ms", "Over PETSc", "Over one rank", "PETSc over its one rank"]
    print(table(["On two ranks", *times], speeds), end="\n\n")
    sent = ["Sent to load, MB", "In a product, kB", "In a solve, MB"]
    print(table(["Most on a rank", "Ranks", *sent, "Idle, MiB", "Loading", "Solving"], sizes))
    if not all_agree:
        print("A result differs from PETSc's.")
    return all_agree


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
