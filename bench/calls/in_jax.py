"""Sparsor's dense calls in JAX, under jit."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.special
import numpy as np

from calls.numpy_like import names_in, reaction_in, slices_for

jax.config.update("jax_enable_x64", True)

NAMES = (
    names_in(jnp, jax.scipy.special)
    | {f"segment_{f}": getattr(jax.ops, f"segment_{f}") for f in ("sum", "prod", "min", "max")}
    | {"copy": jnp.copy, "make_complex": jax.lax.complex, "rsqrt": jax.lax.rsqrt}
    | reaction_in(jnp.roll)
    | {
        "with_slice": lambda x, ranges, values: x.at[slices_for(ranges)].set(values),
        "put": lambda x, rows, _, values: x.at[rows].set(values),
        "scatter_add": lambda x, rows, _, values: x.at[rows].add(values),
        "top_k": lambda x, k: SimpleNamespace(values=jax.lax.top_k(x, k)[0]),
        "jacobian": lambda f, x: jax.jacobian(f)(x),
        "checkpointed_diffusion": jax.checkpoint(
            reaction_in(jnp.roll)["diffused"], static_argnums=1
        ),
        "d/dx": jax.grad,
        "together": lambda *results: results,
        "window": lambda x, top, left: x[top : top - 2 or None, left : left - 2 or None],
        "random_uniform": lambda shape, seed: jax.random.uniform(jax.random.key(seed), shape),
        "random_normal": lambda shape, seed: jax.random.normal(jax.random.key(seed), shape),
    }
)


def prepared(function: Callable[..., Any], operands: list[Any]) -> Callable[[], Any] | None:
    if not all(isinstance(x, np.ndarray) for x in operands):
        return None
    arrays = [jnp.array(x) for x in operands]
    compiled = jax.jit(function).lower(*arrays).compile()
    return lambda: jax.block_until_ready(compiled(*arrays))


def exported(result: Any) -> Any:
    return np.asarray(result)
