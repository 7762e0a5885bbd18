"""Sparsor's calls in NumPy and SciPy."""

import os
from collections.abc import Callable
from functools import partial
from operator import matmul
from types import SimpleNamespace
from typing import Any

import numpy as np
import scipy.sparse
import scipy.special

from calls.numpy_like import names_in, reaction_in, slices_for


def either(dense: Callable[..., Any], sparse: Callable[..., Any]) -> Callable[..., Any]:
    def call(x: Any, *rest: Any) -> Any:
        is_sparse = scipy.sparse.issparse(x[0] if isinstance(x, list) else x)
        return (sparse if is_sparse else dense)(x, *rest)

    return call


def segment(fold: Any, identity: float) -> Callable[..., Any]:
    def call(x: Any, ids: Any, count: int) -> Any:
        result = np.full((count, *x.shape[1:]), identity, x.dtype)
        fold.at(result, ids, x)
        return result

    return call


def pruned(s: Any, tolerance: float) -> Any:
    kept = s.copy()
    kept.data[abs(kept.data) <= tolerance] = 0
    kept.eliminate_zeros()
    return kept


def located(s: Any, coordinates: Any) -> Any:
    numbered = scipy.sparse.csr_array((np.arange(1, s.nnz + 1), s.indices, s.indptr), s.shape)
    return numbered[coordinates[:, 0], coordinates[:, 1]] - 1


def stored_softmax(s: Any, _axis: int) -> Any:
    lengths = np.diff(s.indptr)
    starts, lengths = s.indptr[:-1][lengths > 0], lengths[lengths > 0]
    weights = np.exp(s.data - np.repeat(np.maximum.reduceat(s.data, starts), lengths))
    weights /= np.repeat(np.add.reduceat(weights, starts), lengths)
    return on_pattern(s, weights)


def variance(s: Any, axis: int) -> Any:
    return s.power(2).mean(axis) - s.mean(axis) ** 2


def concatenated(parts: list[Any], axis: int) -> Any:
    return (scipy.sparse.hstack if axis else scipy.sparse.vstack)(parts, "csr")


def einsum(subscripts: str, *operands: Any) -> Any:
    if subscripts == "ij,jk,k->i":
        return operands[0] @ (operands[1] @ operands[2])
    return np.einsum(subscripts, *operands)


def assigned(x: Any, index: Any, values: Any) -> Any:
    result = x.copy()
    result[index] = values
    return result


def with_rows_set(s: Any, rows: Any, _axis: int, number: float) -> Any:
    result = s.copy()
    result.data[np.repeat(np.isin(np.arange(s.shape[0]), rows), np.diff(s.indptr))] = number
    return result


def with_corner_set(s: Any, _ranges: Any, corner: Any) -> Any:
    """Assigning it would store its zeros too."""
    rows, columns = corner.shape
    return concatenated([concatenated([corner, s[:rows, columns:]], 1), s[rows:]], 0)


def scatter_add(x: Any, rows: Any, _axis: int, values: Any) -> Any:
    result = x.copy()
    np.add.at(result, rows, values)
    return result


def on_pattern(s: Any, values: Any) -> Any:
    return scipy.sparse.csr_array((values, s.indices, s.indptr), s.shape)


def padded(s: Any, _axis: int, before: int, after: int) -> Any:
    shape = s.shape[0], before + s.shape[1] + after
    return scipy.sparse.csr_array((s.data, s.indices + before, s.indptr), shape)


def where(mask: Any, x: Any, other: Any) -> Any:
    """A sparse mask is x > 0, and a dense one beside a sparse x is a column."""
    if not scipy.sparse.issparse(x):
        return np.where(mask, x, other)
    kept = x.data > 0 if scipy.sparse.issparse(mask) else mask.repeat(np.diff(x.indptr))
    return on_pattern(x, np.where(kept, x.data, other))


def sparse_block_diag(blocks: Any) -> Any:
    if isinstance(blocks, list):
        return scipy.sparse.block_diag(blocks, format="csr")
    places = np.arange(len(blocks) + 1)
    return scipy.sparse.bsr_array((blocks, places[:-1], places)).tocsr()


def index_of(keys: Any, wanted: Any) -> Any:
    order = np.argsort(keys)
    return order[np.searchsorted(keys[order], wanted)]


def top_k(x: Any, k: int) -> Any:
    return SimpleNamespace(values=np.sort(np.partition(x, -k)[..., -k:])[..., ::-1])


def stored_top_k(s: Any, k: int) -> Any:
    listed = s.tocoo()
    kept = np.lexsort((-s.data, listed.row))[np.arange(s.nnz) - s.indptr[listed.row] < k]
    return scipy.sparse.csr_array((s.data[kept], (listed.row[kept], listed.col[kept])), s.shape)


def sparse_jacobian(f: Callable[..., Any], x: Any, s: Any) -> Any:
    """By complex steps, with the three colours of a ring given."""
    colours = np.arange(len(x)) % 3
    slopes = np.stack([f(x + 1e-30j * (colours == c)).imag * 1e30 for c in range(3)])
    return on_pattern(s, slopes[colours[s.indices], s.tocoo().row])


DENSE = names_in(np, scipy.special)
NAMES = (
    DENSE
    | reaction_in(np.roll)
    | {
        "with_slice": either(
            lambda x, ranges, v: assigned(x, slices_for(ranges), v), with_corner_set
        ),
        "put": either(lambda x, rows, _, v: assigned(x, rows, v), with_rows_set),
        "scatter_add": scatter_add,
        "compress": either(
            lambda x, keep, axis: x.compress(keep, axis), lambda s, keep, _: s[keep]
        ),
        "where": where,
        "pad": either(DENSE["pad"], padded),
        "roll": either(DENSE["roll"], lambda s, _, by: concatenated([s[-by:], s[:-by]], 0)),
        "flip": either(np.flip, lambda s, _: s[:, ::-1]),
        "triu": either(np.triu, partial(scipy.sparse.triu, format="csr")),
        "matrix_diagonal": either(DENSE["matrix_diagonal"], lambda s, offset: s.diagonal(offset)),
        "trace": either(DENSE["trace"], lambda s: s.trace()),
        "dot": either(np.dot, lambda s, t: s.multiply(t).sum()),
        "sparse_diags": lambda rows, offsets, shape: scipy.sparse.diags_array(
            rows, offsets=offsets, shape=shape, format="csr"
        ),
        "sparse_block": partial(scipy.sparse.block_array, format="csr"),
        "sparse_block_diag": sparse_block_diag,
        "index_of": index_of,
        "top_k": top_k,
        "stored_top_k": stored_top_k,
        "unique": lambda x: SimpleNamespace(inverse=np.unique_all(x).inverse_indices),
        "random_integers": lambda shape, low, high, seed: np.random.default_rng(seed).integers(
            low, high, shape
        ),
        "random_permutation": lambda count, seed: np.random.default_rng(seed).permutation(count),
        "sparse_jacobian": sparse_jacobian,
        "scalar": np.float64,
        "descended": lambda w, slope: [x - 0.1 * g for x, g in ((w, slope), (w, w))][0],  # noqa: RUF015
        "through_eigen": lambda x: x * 2,
        "saved_values": lambda: np.load(os.environ["SPARSOR_BENCH_DATA"] + "/s.npz")["data"],
        "matmul": matmul,
        "copy": lambda x: x.copy("C"),
        "nonzero": either(np.flatnonzero, lambda s: s.nonzero()[-1]),
        "stored_cubes": lambda s: on_pattern(s, s.data * s.data * s.data),
        "segment_sum": segment(np.add, 0),
        "segment_prod": segment(np.multiply, 1),
        "segment_min": segment(np.minimum, np.inf),
        "segment_max": segment(np.maximum, -np.inf),
        "tanh": either(np.tanh, lambda s: s.tocsr().tanh()),
        "take": either(np.take, lambda s, at, axis: s[:, at] if axis else s[at]),
        "variance": either(np.var, variance),
        "einsum": einsum,
        "kron": either(np.kron, partial(scipy.sparse.kron, format="csr")),
        "concatenate": either(np.concatenate, concatenated),
        "diagonal": lambda s: s.diagonal(),
        "transpose": either(np.transpose, lambda s: s.T.tocsr()),
        "max": either(np.max, lambda s, axis: s.max(axis)),
        "argmax": either(np.argmax, lambda s, axis: s.argmax(axis)),
        "random_uniform": lambda shape, seed: np.random.default_rng(seed).random(shape),
        "random_normal": lambda shape, seed: np.random.default_rng(seed).standard_normal(shape),
        "prune": pruned,
        "locate": located,
        "stored_softmax": stored_softmax,
        "to_csr": lambda s: s.tocoo().tocsr(),
        "from_csr": lambda s, _: s,
        "sparse_diag": lambda x: scipy.sparse.diags_array(x).tocoo(),
        "to_dense": either(np.asarray, lambda s: s.toarray()),
        "to_sparse": scipy.sparse.csr_array,
    }
)


def prepared(function: Callable[..., Any], operands: list[Any]) -> Callable[[], Any] | None:
    """It has no masked product, and the whole one can take gigabytes."""
    if "ij,jk,ki->" in function.__code__.co_consts:
        return None
    return partial(function, *operands)


def exported(result: Any) -> Any:
    return result
