"""Sparsor's calls in a library that follows NumPy."""

from types import SimpleNamespace
from typing import Any

# Every peer has these under the same name.
SHARED = """abs acos acosh add angle asin asinh atan atan2 atanh ceil clip conj cos cosh cumprod
cumsum einsum exp expm1 floor greater greater_equal isfinite isinf isnan kron less less_equal log
log1p logical_and logical_not logical_or matmul maximum mean minimum not_equal pow prod reciprocal
round sign sin sinh sqrt square stack sum tan tanh trunc where all any allclose argmax argmin
concatenate broadcast_to diagonal reshape log2 log10 hypot logaddexp logical_xor triu tril
zeros_like ones_like searchsorted count_nonzero dot vdot""".split()  # noqa: SIM905


def slices_for(*where: Any) -> tuple[slice, ...]:
    """For the arguments of `slice`: a list of ranges, or an axis and one range."""
    ranges = where[0] if len(where) == 1 else [[None]] * where[0] + [where[1]]
    return tuple(slice(*bounds) for bounds in ranges)


def reaction_in(roll: Any) -> dict[str, Any]:
    def reaction(u: Any) -> Any:
        return roll(u, 1, 0) + roll(u, -1, 0) - u * u * u

    def diffused(u: Any, steps: int) -> Any:
        for _ in range(steps):
            u = u + 0.01 * reaction(u)
        return u

    return {"reaction": reaction, "diffused": diffused}


def factorisations_in(linalg: Any) -> dict[str, Any]:
    return {name: getattr(linalg, name) for name in ("cholesky", "inv", "det")} | {
        "eigh": lambda x: SimpleNamespace(values=linalg.eigh(x)[0]),
        "qr": lambda x: SimpleNamespace(q=linalg.qr(x)[0]),
        "svd": lambda x: SimpleNamespace(s=linalg.svd(x, full_matrices=False)[1]),
        "slogdet": lambda x: SimpleNamespace(log_abs=linalg.slogdet(x)[1]),
    }


def names_in(xp: Any, special: Any) -> dict[str, Any]:
    alike = [*SHARED, "equal", "max", "min", "mod", "take", "transpose", "expand_dims"]
    alike += ["full", "arange", "linspace", "eye", "cbrt", "sort", "flip", "take_along_axis"]
    alike += ["matrix_transpose", "median", "cross"]
    return {name: getattr(xp, name) for name in alike} | {
        "neg": xp.negative,
        "sub": xp.subtract,
        "mul": xp.multiply,
        "div": xp.divide,
        "floor_div": xp.floor_divide,
        "variance": xp.var,
        "erf": special.erf,
        "softmax": lambda x, axis: special.softmax(x, axis=axis),
        "logsumexp": special.logsumexp,
        "solve": xp.linalg.solve,
        "sigmoid": lambda x: 1 / (1 + xp.exp(-x)),
        "rsqrt": lambda x: 1 / xp.sqrt(x),
        "relu": lambda x: xp.maximum(x, 0),
        "real": lambda x: x.real.copy(),
        "imag": lambda x: x.imag.copy(),
        "make_complex": lambda x, y: x + 1j * y,
        "astype": lambda x, dtype: x.astype(dtype),
        "norm": lambda x, axis=None: xp.linalg.norm(x, axis=axis),
        "select": lambda x, axis, at: x[(slice(None),) * axis + (at,)],
        "len": len,
        "slice": lambda x, *where: x[slices_for(*where)],
        "erfc": special.erfc,
        "lgamma": special.gammaln,
        "softplus": lambda x: xp.logaddexp(x, 0),
        "log_softmax": lambda x, axis: special.log_softmax(x, axis=axis),
        "stddev": xp.std,
        "roll": lambda x, axis, shift: xp.roll(x, shift, axis),
        "pad": lambda x, axis, *widths: xp.pad(
            x, [widths if a == axis else (0, 0) for a in range(x.ndim)]
        ),
        "matrix_diagonal": lambda x, offset: xp.diagonal(x, offset, -2, -1),
        "trace": lambda x: xp.trace(x, 0, -2, -1),
        "argsort": lambda x, axis: xp.argsort(x, axis, stable=True),
    }
