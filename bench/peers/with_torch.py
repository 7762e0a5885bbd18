"""PyTorch's side of each row."""

import warnings
from operator import add, matmul
from typing import Any

import numpy as np
import torch

from data import Array, Data
from peer import Rows
from peers.common import dense_rows

NAME = "PyTorch"
warnings.simplefilter("ignore")  # that its sparse layouts are in beta


def build(indices: Any, values: Any, shape: tuple[int, ...]) -> Any:
    return torch.sparse_coo_tensor(indices, values, shape).coalesce()


def mttkrp(x: Any, b: Any, c: Any) -> Any:
    i, j, k = x.indices()
    terms = x.values()[:, None] * b[j] * c[k]
    return torch.zeros(x.shape[0], b.shape[1]).index_add_(0, i, terms)


def grad_prod(x: Any) -> Any:
    return torch.autograd.grad(x.prod(-1).sum().real, x)


def grad_abs(x: Any) -> Any:
    return torch.autograd.grad(x.abs().sum(), x)


def grad_spmv(a: Any, values: Any, x: Any) -> Any:
    """On the entries by hand: the gradient of its own sparse product is dense, and too large."""
    i, j = a.indices()
    y = torch.zeros_like(x).index_add(0, i, values.tanh() * x.index_select(0, j))
    by_values, by_x = torch.autograd.grad(y.sum(), (values, x))
    return a.indices().T, by_values, by_x


def rows(data: Data) -> Rows:
    def load(name: str) -> Any:
        return torch.tensor(data.dense(name))

    def entries(name: str) -> tuple[Any, Any, tuple[int, ...]]:
        listed = data.entries(name)
        return torch.tensor(listed.indices.T.copy()), torch.tensor(listed.values), listed.shape

    def coo(name: str) -> Any:
        return build(*entries(name))

    def csr(name: str = "matrix") -> Any:
        return coo(name).to_sparse_csr()

    def with_values(a: Any) -> tuple[Any, Any]:
        return a, a.values().clone().requires_grad_()

    ops = {name: getattr(torch, name) for name in ("tanh", "sqrt", "abs", "neg", "sum", "reshape")}
    return dense_rows(load, ops | {"sign": torch.sgn}) | {
        "tanh_cube": lambda: (torch.tanh, coo("cube")),
        "tanh_matrix": lambda: (torch.tanh, csr()),
        "build_cube": lambda: (build, *entries("cube")),
        "build_matrix": lambda: (build, *entries("matrix")),
        "add_cube": lambda: (add, coo("cube"), coo("other_cube")),
        "add_matrix": lambda: (add, csr(), csr("other_matrix")),
        "sum_cube": lambda: (torch.sparse.sum, coo("cube"), 0),
        "spmv": lambda: (matmul, csr(), load("vector")),
        "spmm": lambda: (matmul, csr(), load("columns")),
        "spgemm": lambda: (matmul, *[csr("light_matrix")] * 2),
        "mttkrp": lambda: (mttkrp, coo("cube"), load("factor_j"), load("factor_k")),
        "grad_prod": lambda: (grad_prod, load("phases").requires_grad_()),
        "grad_abs": lambda: (grad_abs, load("complex64").requires_grad_()),
        "grad_spmv": lambda: (
            grad_spmv,
            *with_values(coo("matrix")),
            load("vector").requires_grad_(),
        ),
    }


def parts(result: Any) -> list[Array]:
    if isinstance(result, tuple):
        return [item.numpy(force=True) for item in result]
    if result.layout == torch.strided:
        return [result.numpy(force=True)]
    coo = result.to_sparse_coo()
    indices = coo._indices().numpy()
    order = np.argsort(np.ravel_multi_index(indices, coo.shape))  # its products come unsorted
    return [indices.T[order], coo._values().numpy()[order]]
