"""SciPy's side of each row."""

from operator import add, matmul
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg

from data import Array, Data, Entries
from peer import Rows

NAME = "SciPy"


def build(entries: Entries) -> Any:
    coo = scipy.sparse.coo_array((entries.values, tuple(entries.indices.T)), entries.shape)
    return coo.tocsr()


def squared(a: Any) -> Any:
    product = a @ a
    product.sort_indices()
    return product


def read_mtx(path: str) -> Any:
    return scipy.io.mmread(path, spmatrix=False).tocsr()


def rows(data: Data) -> Rows:
    def matrix(name: str = "matrix") -> Any:
        return build(data.entries(name))

    return {
        "tanh_matrix": lambda: (matrix().tanh,),
        "build_matrix": lambda: (build, data.entries("matrix")),
        "add_matrix": lambda: (add, matrix(), matrix("other_matrix")),
        "spmv": lambda: (matmul, matrix(), data.dense("vector")),
        "spmm": lambda: (matmul, matrix(), data.dense("columns")),
        "spgemm": lambda: (squared, matrix("light_matrix")),
        "read_mtx": lambda: (read_mtx, data.folder / "matrix.mtx"),
        # An iterative solve is no rival to a factorisation; it is here to check the results.
        "solve": lambda: (iterate, matrix("poisson"), data.dense("load")),
        "grad_solve": lambda: (iterate_with_gradient, matrix("poisson"), data.dense("load")),
    }


def iterate(a: Any, b: Array) -> Any:
    return scipy.sparse.linalg.cg(a, b, rtol=1e-14)[0]


def iterate_with_gradient(a: Any, b: Array) -> Any:
    """sum(x) for a x = b, and its gradients by a and b."""
    x, adjoint, by_a = iterate(a, b), iterate(a.T, np.ones_like(b)), a.tocoo()
    by_a.data = -adjoint[by_a.row] * x[by_a.col]
    return x.sum(), by_a, adjoint


def parts(result: Any) -> list[Array]:
    if isinstance(result, tuple):
        return [part for item in result for part in parts(item)]
    if not scipy.sparse.issparse(result):
        return [np.asarray(result)]
    coo = result.tocoo()
    return [np.stack(coo.coords, 1), coo.data]
