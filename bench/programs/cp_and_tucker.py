"""In NumPy, with a SciPy matrix for each axis that sums the entries' rows."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, load_npz

from programs.twin import run, scrambled_numbers

TERMS, SWEEPS = 8, 5


def decompose(path: str) -> dict[str, Any]:
    x = load_npz(path)
    at = x.coords
    summing = [
        csr_array((x.data, (at[a], np.arange(x.nnz))), (x.shape[a], x.nnz)) for a in range(3)
    ]
    modes = [(a, (a + 1) % 3, (a + 2) % 3) for a in range(3)] * SWEEPS

    factors = [scrambled_numbers(extent, TERMS) for extent in x.shape]
    bases = [np.linalg.qr(factor)[0] for factor in factors]
    for a, b, c in modes:
        gram = (factors[b].T @ factors[b]) * (factors[c].T @ factors[c])
        target = summing[a] @ (factors[b].take(at[b], 0) * factors[c].take(at[c], 0))
        factors[a] = target @ np.linalg.inv(gram + 1e-12 * gram.max() * np.eye(TERMS))

    for a, b, c in modes:
        rows = bases[c].take(at[c], 0)
        # One column of the first basis at a time goes into the matrix, which saves time and memory.
        picked = at[b][summing[a].indices]
        unfolded = np.hstack([scaled(summing[a], column[picked]) @ rows for column in bases[b].T])
        values, vectors = np.linalg.eigh(unfolded.T @ unfolded)
        bases[a] = unfolded @ (vectors[:, -TERMS:] / np.sqrt(values[-TERMS:]))

    whole = x.data @ x.data
    return {
        "share that CP explains": np.vdot(factors[2], target) / whole,
        "share that Tucker explains": values[-TERMS:].sum() / whole,
    }


def scaled(matrix: Any, by_entry: Any) -> Any:
    return csr_array((matrix.data * by_entry, matrix.indices, matrix.indptr), matrix.shape)


run(decompose)
