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


NAMES = names_in(np, scipy.special) | {
    "matmul": matmul,
    "copy": lambda x: x.copy("C"),
    "nonzero": np.flatnonzero,
    "segment_sum": segment(np.add, 0),
    "segment_prod": segment(np.multiply, 1),
    "segment_min": segment(np.minimum, np.inf),
    "segment_max": segment(np.maximum, -np.inf),
    "tanh": either(np.tanh, lambda s: s.tanh()),
    "take": either(np.take, lambda s, rows, _: s[rows]),
    "kron": either(np.kron, partial(scipy.sparse.kron, format="csr")),
    "concatenate": either(np.concatenate, lambda parts, _: scipy.sparse.vstack(parts, "csr")),
    "diagonal": lambda s: s.diagonal(),
    "to_dense": np.asarray,
    "to_sparse": scipy.sparse.csr_array,
}


def prepared(function: Callable[..., Any], operands: list[Any]) -> Callable[[], Any]:
    return partial(function, *operands)


def exported(result: Any) -> Any:
    return result
