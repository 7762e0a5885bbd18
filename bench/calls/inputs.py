"""Draws the operands of a call. The table names them in these terms."""

from functools import reduce
from itertools import pairwise
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from data import Array


class Inputs:
    """T, C and L are a tiny, an in-cache and a large count, and S is the side of a large square."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        usual = {"T": 100, "C": 30_000, "L": 3_000_000, "S": 1730}
        self.sizes = {name: int(n * self.rng.uniform(0.9, 1.1)) | 1 for name, n in usual.items()}

    def real(self, *shape: int) -> Array:
        return self.rng.uniform(-3, 3, shape)

    def positive(self, *shape: int) -> Array:
        return self.rng.uniform(0.01, 3, shape)

    def unit(self, *shape: int) -> Array:
        return self.rng.uniform(-1, 1, shape)

    def complex(self, *shape: int) -> Array:
        return self.real(*shape) + 1j * self.real(*shape)

    def whole(self, bound: int, *shape: int) -> Array:
        return self.rng.integers(0, bound, shape)

    def shuffled(self, count: int) -> Array:
        return self.rng.permutation(count)

    def regular(self, *shape: int) -> Array:
        return self.real(*shape) + 3 * shape[-1] * np.eye(shape[-1])

    def definite(self, *shape: int) -> Array:
        half = self.regular(*shape)
        return half + half.swapaxes(-1, -2)

    def single(self, x: Array) -> Array:
        return x.astype(np.float32)

    def filled(self, pattern: Any) -> Any:
        matrix = scipy.sparse.csr_array(pattern, dtype=float)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        matrix.data = self.real(matrix.nnz)
        return matrix

    def stencil(self, entries: int) -> Any:
        """Five points on a square grid."""
        line = tridiagonal(isqrt(entries // 5))
        return self.filled(scipy.sparse.kronsum(line, line))

    def poisson(self, *sides: int) -> Any:
        lines = (3 * scipy.sparse.eye_array(side) - tridiagonal(side) for side in sides)
        return reduce(scipy.sparse.kronsum, lines).tocsr()

    def spins(self, count: int) -> Any:
        """Heisenberg's chain in a random field."""
        states = np.arange(2**count, dtype=np.int32)
        ups = [(states >> site & 1) - 0.5 for site in range(count)]
        energy = sum(a * b for a, b in pairwise(ups)) + sum(self.unit() * up for up in ups)
        unlike = [states[a != b] for a, b in pairwise(ups)]
        flipped = [some ^ (3 << site) for site, some in enumerate(unlike)]
        places = np.concatenate(unlike), np.concatenate(flipped)
        flips = scipy.sparse.coo_array((np.full(len(places[0]), 0.5), places), (2**count,) * 2)
        return (flips + scipy.sparse.diags_array(energy)).tocsr()

    def undirected(self, s: Any) -> Any:
        return s + s.T

    def lower_part(self, s: Any) -> Any:
        return scipy.sparse.tril(s, -1, "csr") + 9 * scipy.sparse.eye_array(s.shape[0])

    def ring(self, order: int) -> Any:
        offsets = [1 - order, -1, 0, 1, order - 1]
        return self.filled(
            scipy.sparse.diags_array([1.0] * 5, offsets=offsets, shape=(order, order))
        )

    def elements(self, entries: int) -> Any:
        """Bilinear elements on a square mesh, with three unknowns at a node."""
        line = tridiagonal(isqrt(entries // 81))
        return self.filled(scipy.sparse.kron(scipy.sparse.kron(line, line), np.ones((3, 3))))

    def scattered(self, entries: int) -> Any:
        return self.in_rows(self.whole(entries // 16, entries))

    def power_law(self, entries: int) -> Any:
        """Row k has about 1 / (k + 1) of the entries of row 0."""
        return self.in_rows(np.expm1(self.rng.uniform(0, np.log(entries // 16), entries)))

    def graph(self, entries: int) -> Any:
        """Undirected, and vertex k of a shuffled order has a degree in proportion to k ** -0.7."""
        order = entries // 10
        ranks = (order * self.rng.random((2, entries // 2)) ** (1 / 0.3)).astype(np.int32)
        ends = tuple(self.rng.permutation(order).astype(np.int32)[ranks])
        edges = scipy.sparse.coo_array((np.ones(entries // 2), ends), (order, order))
        return self.filled(edges + edges.T)

    def few_in_a_row(self, length: int, entries: int) -> Any:
        places = np.zeros(entries, np.int32), self.whole(length, entries).astype(np.int32)
        return self.filled(scipy.sparse.coo_array((np.ones(entries), places), (1, length)))

    def half_of(self, extent: int) -> Array:
        return np.flatnonzero(self.real(extent) > 0)

    def in_rows(self, rows: Array) -> Any:
        order = len(rows) // 16
        places = rows.astype(np.int32), self.whole(order, len(rows)).astype(np.int32)
        return self.filled(scipy.sparse.coo_array((np.ones(len(rows)), places), (order, order)))

    def write(self, statements: str, folder: Path) -> None:
        for path in folder.iterdir():
            path.unlink()
        drawn: dict[str, Any] = {}
        exec(statements, {name: getattr(self, name) for name in dir(self)} | self.sizes, drawn)
        for name, operand in drawn.items():
            if scipy.sparse.issparse(operand):
                scipy.sparse.save_npz(folder / name, operand, compressed=False)
            else:
                np.save(folder / name, operand)


def tridiagonal(order: int) -> Any:
    return scipy.sparse.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(order, order))
