"""Sparsor's calls in a library that follows NumPy."""

from typing import Any

# Every peer has these under the same name.
SHARED = """abs acos acosh add angle asin asinh atan atan2 atanh ceil clip conj cos cosh cumprod
cumsum einsum exp expm1 floor greater greater_equal isfinite isinf isnan kron less less_equal log
log1p logical_and logical_not logical_or matmul maximum mean minimum not_equal pow prod reciprocal
round sign sin sinh sqrt square stack sum tan tanh trunc where all any allclose argmax argmin
concatenate broadcast_to diagonal reshape""".split()  # noqa: SIM905


def names_in(xp: Any, special: Any) -> dict[str, Any]:
    alike = [*SHARED, "equal", "max", "min", "mod", "take", "transpose", "expand_dims"]
    alike += ["full", "arange", "linspace", "eye"]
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
        "slice": lambda x, axis, bounds: x[(slice(None),) * axis + (slice(*bounds),)],
        "argsort": lambda x, axis: xp.argsort(x, axis, stable=True),
    }
