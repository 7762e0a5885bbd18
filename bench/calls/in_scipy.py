"""Sparsor's calls in NumPy and SciPy."""

from collections.abc import Callable
from functools import partial
from operator import matmul
from typing import Any

import numpy as np
import scipy.sparse
import scipy.special

from calls.numpy_like import names_in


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
    return scipy.sparse.csr_array((weights, s.indices, s.indptr), s.shape)


def variance(s: Any, axis: int) -> Any:
    return s.power(2).mean(axis) - s.mean(axis) ** 2


def concatenated(parts: list[Any], axis: int) -> Any:
    return (scipy.sparse.hstack if axis else scipy.sparse.vstack)(parts, "csr")


def einsum(subscripts: str, *operands: Any) -> Any:
    if subscripts == "ij,jk,k->i":
        return operands[0] @ (operands[1] @ operands[2])
    return np.einsum(subscripts, *operands)


NAMES = names_in(np, scipy.special) | {
    "matmul": matmul,
    "copy": lambda x: x.copy("C"),
    "nonzero": np.flatnonzero,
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


def prepared(function: Callable[..., Any], operands: list[Any]) -> Callable[[], Any] | None:
    """It has no masked product, and the whole one can take gigabytes."""
    if "ij,jk,ki->" in function.__code__.co_consts:
        return None
    return partial(function, *operands)


def exported(result: Any) -> Any:
    return result
