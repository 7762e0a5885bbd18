"""Draws the benchmark's inputs."""

import os
from collections.abc import Callable

import numpy as np
import scipy.io
import scipy.sparse

from data import DENSE_DTYPES, Array, Data, Entries


def poisson(side: int) -> Entries:
    """The seven-point Laplacian on a cube with fixed walls."""
    nodes = np.arange(side**3).reshape(side, side, side)
    pairs = [np.stack([nodes.ravel()] * 2, 1)]
    for axis in range(3):
        lines = np.moveaxis(nodes, axis, 0)
        edges = np.stack([lines[:-1].ravel(), lines[1:].ravel()], 1)
        pairs += [edges, edges[:, ::-1]]
    indices = np.concatenate(pairs)
    return Entries(indices, np.where(indices[:, 0] == indices[:, 1], 6.0, -1.0), (side**3,) * 2)


def generate(data: Data, pattern: str, scale: int, with_file: bool) -> None:
    """Writes every input, with `scale` times the usual 2^22 elements or entries."""
    rng = np.random.default_rng(1)
    count, order, grid = scale << 22, scale << 18, (2048 * scale, 2048)

    def uniform(shape: tuple[int, ...], dtype: str) -> Array:
        parts = rng.uniform(-3, 3, (*shape, 2 if "complex" in dtype else 1))
        return parts.view(complex if "complex" in dtype else float).reshape(shape).astype(dtype)

    def coordinates(shape: tuple[int, ...], entries: int) -> Array:
        indices = rng.integers(0, shape, (entries, len(shape)))
        if pattern == "banded":
            diagonal = indices[:, :1] * np.array(shape[1:]) // shape[0]
            indices[:, 1:] = (diagonal + rng.integers(-32, 33, diagonal.shape)) % shape[1:]
        if pattern == "power-law":  # row k has about 1 / (k + 1) of the entries of row 0
            indices[:, 0] = np.exp(rng.uniform(0, np.log(shape[0]), entries)) - 1
        return indices

    def sparse(shape: tuple[int, ...], entries: int, dtype: str) -> Entries:
        return Entries(coordinates(shape, entries), uniform((entries,), dtype), shape)

    cube = (20000 * scale, 10000, 30000)
    shapes = {"row": (2048,), "small": (16,), "vector": (order,), "columns": (order, 32)}
    shapes |= {"factor_j": (cube[1], 16), "factor_k": (cube[2], 16), "load": (40**3,)}
    special: dict[str, Callable[[], Array | Entries]] = {
        # On the unit circle, a product of 2048 factors neither overflows nor vanishes.
        "phases": lambda: np.exp(1j * uniform(grid, "float32")),
        "cube": lambda: sparse(cube, count, "float32"),
        "other_cube": lambda: sparse(cube, count, "float32"),
        "matrix": lambda: sparse((order, order), count, "float64"),
        "other_matrix": lambda: sparse((order, order), count, "float64"),
        "light_matrix": lambda: sparse((order, order), count // 4, "float64"),
        "poisson": lambda: poisson(40),
    }
    data.folder.mkdir(exist_ok=True)
    for name, dtype in DENSE_DTYPES.items():
        if name not in special:
            data.write(name, uniform(shapes.get(name, grid), dtype))
    for name, make in special.items():
        data.write(name, make())
    if with_file:
        listed = data.entries("matrix")
        matrix = scipy.sparse.coo_array((listed.values, tuple(listed.indices.T)), listed.shape)
        scipy.io.mmwrite(data.folder / "matrix.mtx", matrix, symmetry="general")
    os.sync()  # so that no write to the disk runs beside the timing
