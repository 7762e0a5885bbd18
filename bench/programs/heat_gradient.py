"""In JAX, as two nested scans under jit. The time includes compiling them."""

from typing import Any

import jax
import jax.numpy as jnp

from programs.twin import run, scrambled_numbers

jax.config.update("jax_enable_x64", True)
SIDE, BLOCKS, STEPS_IN_BLOCK = 256, 50, 40


def final_energy(start: Any, rate: Any) -> Any:
    def step(u: Any, _: None) -> tuple[Any, None]:
        framed = jnp.pad(u, 1)
        neighbours = framed[:-2, 1:-1] + framed[2:, 1:-1] + framed[1:-1, :-2] + framed[1:-1, 2:]
        return u + rate * (neighbours - 4 * u), None

    advance = jax.checkpoint(lambda u, _: jax.lax.scan(step, u, length=STEPS_IN_BLOCK))
    return jnp.sum(jax.lax.scan(advance, start, length=BLOCKS)[0] ** 2)


def differentiate() -> dict[str, Any]:
    start = scrambled_numbers(SIDE, SIDE)
    energy, (_, by_rate) = jax.jit(jax.value_and_grad(final_energy, (0, 1)))(
        start, 0.1 + 0.1 * start.T
    )
    return {"energy": energy, "slope by all the rates": by_rate.sum()}


run(differentiate)
