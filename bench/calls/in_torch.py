"""Sparsor's calls in PyTorch."""

import warnings
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch.utils.checkpoint import checkpoint

from calls.numpy_like import SHARED, factorisations_in, reaction_in, slices_for

warnings.simplefilter("ignore")  # that index_reduce is in beta
torch.set_default_dtype(torch.float64)


def segment(fold: str, identity: float) -> Callable[..., Any]:
    def call(x: Any, ids: Any, count: int) -> Any:
        result = x.new_full((count, *x.shape[1:]), identity)
        return result.index_reduce_(0, ids, x, fold) if fold else result.index_add_(0, ids, x)

    return call


def gradient(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, *rest: torch.autograd.grad(function(x.requires_grad_(), *rest), x)[0]


def assigned(x: Any, index: Any, values: Any) -> Any:
    result = x.clone()
    result[index] = values
    return result


def minibatch_step(table: Any, rows: Any) -> Any:
    some = table.index_select(0, rows).requires_grad_()
    (slope,) = torch.autograd.grad(some.square().sum(), some)
    table.index_add_(0, rows, 0 * slope)
    return slope


REACTION = reaction_in(torch.roll)
ALIKE = [
    *SHARED,
    "neg",
    "sub",
    "mul",
    "div",
    "erf",
    "sigmoid",
    "rsqrt",
    "relu",
    "softmax",
    "select",
    "full",
    "arange",
    "linspace",
    "eye",
    "erfc",
    "lgamma",
    "log_softmax",
    "logcumsumexp",
]
NAMES = (
    {name: getattr(torch, name) for name in ALIKE}
    | REACTION
    | factorisations_in(torch.linalg)
    | {
        "d/dx": gradient,
        "len": len,
        "scalar": torch.tensor,
        "descended": lambda w, slope: torch._foreach_add([w, w], [slope, w], alpha=-0.1)[0],
        "through_eigen": lambda x: x * 2,
        "expand_dims": torch.unsqueeze,
        "random_uniform": lambda shape, _: torch.rand(shape),
        "random_normal": lambda shape, _: torch.randn(shape),
        "slice": lambda x, *where: x[slices_for(*where)],
        "with_slice": lambda x, ranges, values: assigned(x, slices_for(ranges), values),
        "put": lambda x, rows, _, values: assigned(x, rows, values),
        "scatter_add": lambda x, rows, axis, values: x.index_add(axis, rows, values),
        "minibatch_step": minibatch_step,
        "compress": lambda x, keep, _: x[keep],
        "take_along_axis": lambda x, positions, axis: x.gather(axis, positions),
        "roll": lambda x, axis, shift: x.roll(shift, axis),
        "flip": lambda x, axis: x.flip(axis),
        "softplus": partial(torch.nn.functional.softplus, threshold=50),
        "stddev": lambda x, axis: torch.std(x, axis, correction=0),
        "top_k": torch.topk,
        "sort": lambda x: x.sort().values,
        "unique": lambda x: SimpleNamespace(inverse=x.unique(return_inverse=True)[1]),
        "random_integers": lambda shape, low, high, _: torch.randint(low, high, shape),
        "random_permutation": lambda count, _: torch.randperm(count),
        "jacobian": lambda f, x: torch.func.jacrev(f)(x),
        "checkpointed_diffusion": partial(checkpoint, REACTION["diffused"], use_reentrant=False),
        "sign": torch.sgn,
        "conj": torch.conj_physical,
        "equal": torch.eq,
        "mod": torch.remainder,
        "floor_div": torch.floor_divide,
        "make_complex": torch.complex,
        "max": torch.amax,
        "min": torch.amin,
        "solve": torch.linalg.solve,
        "expm": torch.linalg.matrix_exp,
        "lstsq": lambda a, b: torch.linalg.lstsq(a, b)[0],
        "by_lower": partial(torch.linalg.solve_triangular, upper=False),
        "real": lambda x: x.real.clone(),
        "imag": lambda x: x.imag.clone(),
        "copy": lambda x: x.contiguous(),
        "astype": lambda x, dtype: x.to(getattr(torch, dtype)),
        "norm": lambda x, axis=None: torch.linalg.vector_norm(x, dim=axis),
        "variance": lambda x, axis=None: torch.var(x, axis, correction=0),
        "logsumexp": lambda x, axis=0: torch.logsumexp(x, axis),
        "transpose": lambda x, axes=(1, 0): x.permute(axes),
        "take": lambda x, positions, axis: x.index_select(axis, positions),
        "nonzero": lambda x: x.nonzero()[:, 0],
        "argsort": lambda x, axis: torch.argsort(x, dim=axis, stable=True),
        "segment_sum": segment("", 0),
        "segment_prod": segment("prod", 1),
        "segment_min": segment("amin", np.inf),
        "segment_max": segment("amax", -np.inf),
    }
)


def prepared(function: Callable[..., Any], operands: list[Any]) -> Callable[[], Any] | None:
    """Its sparse products are MKL's, which is a peer by itself."""
    if not all(isinstance(x, np.ndarray) for x in operands):
        return None
    return partial(function, *map(torch.tensor, operands))


def exported(result: Any) -> Any:
    return np.asarray(result)
