"""The workloads of product.cpp under jax.vmap."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

jax.config.update("jax_enable_x64", True)
f32 = jnp.float32


def solve(a: Any, b: Any) -> Any:
    """By Cramer's rule, which is many times quicker than JAX's batched solve."""
    rows = jnp.stack([jnp.cross(a[:, 1], a[:, 2]), jnp.cross(a[:, 2], a[:, 0]), jnp.cross(a[:, 0], a[:, 1])])
    return (rows * b).sum(1) / (rows[0] * a[:, 0]).sum()


def stiff(rates: Any) -> Any:
    def slope(y: Any) -> Any:
        slow, back, fast = rates[0] * y[0], rates[1] * y[1] * y[2], rates[2] * y[1] * y[1]
        return jnp.stack([back - slow, slow - back - fast, fast])

    def trip(state: Any) -> Any:
        y, time, step = state
        h = jnp.minimum(step, 40 - time)
        matrix = jnp.eye(3) - 1.7071067811865475 * h * jax.jacfwd(slope)(y)
        first = solve(matrix, slope(y))
        second = solve(matrix, slope(y + h * first) - 2 * first)
        error = jnp.max(abs(h * (first + second) / 2) / (1e-6 + 1e-3 * abs(y)))
        h_taken = jnp.where(error <= 1, h, 0)
        step = h * jnp.clip(0.9 / jnp.sqrt(error + 1e-9), 0.2, 5)
        return y + h_taken * (1.5 * first + 0.5 * second), time + h_taken, step

    return lax.while_loop(lambda state: state[1] < 40, trip, (jnp.array([1.0, 0, 0]), 0.0, 1e-6))[0]


def barrier(seed: Any) -> Any:
    def draw(state: Any) -> Any:
        state = state * jnp.uint32(1664525) + jnp.uint32(1013904223)
        return state, ((state >> 8).astype(f32) + 0.5) / 16777216

    def trip(carried: Any) -> Any:
        state, price, day = carried
        state, first = draw(state)
        state, second = draw(state)
        return state, price * jnp.exp(0.01 * jnp.sqrt(-2 * jnp.log(first)) * jnp.cos(6.2831853 * second)), day + 1

    def is_inside(price: Any) -> Any:
        return (price >= 90) & (price <= 140)

    price = lax.while_loop(lambda c: is_inside(c[1]) & (c[2] < 1000), trip, (seed, f32(100), jnp.int32(0)))[1]
    return jnp.where(is_inside(price), jnp.maximum(price - 100, 0), 0)


def rays(direction: Any) -> Any:
    def trip(carried: Any) -> Any:
        distance, step, _ = carried
        p = jnp.array([0, 1, -5], f32) + distance * direction
        sphere = jnp.linalg.norm(p - jnp.array([-1, 1, 0], f32)) - 1
        ring = jnp.sqrt((p[0] - 1.5) ** 2 + p[2] ** 2) - 0.8
        gap = jnp.minimum(jnp.minimum(sphere, jnp.sqrt(ring**2 + (p[1] - 0.6) ** 2) - 0.25), p[1])
        ends = (gap < 1e-3) | (distance > 50)
        return jnp.where(ends, distance, distance + gap), step + 1, ends

    return jnp.minimum(lax.while_loop(lambda c: ~c[2] & (c[1] < 256), trip, (f32(0), jnp.int32(0), False))[0], 50)


def workload(name: str) -> Callable[[Any], Any]:
    compiled = jax.jit(jax.vmap({"stiff": stiff, "barrier": barrier, "rays": rays}[name]))
    return lambda rows: compiled(rows).block_until_ready()
