"""The workloads of workloads.py in JAX. Where there are two forms, the faster counts."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

jax.config.update("jax_enable_x64", True)


def laplacian_by_rolls(a: Any) -> Any:
    return jnp.roll(a, 1, 0) + jnp.roll(a, -1, 0) + jnp.roll(a, 1, 1) + jnp.roll(a, -1, 1) - 4 * a


def laplacian_by_padding(a: Any) -> Any:
    p = jnp.pad(a, 1, mode="wrap")
    return p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * a


@partial(jax.jit, static_argnums=0)
def gray_scott(laplacian: Any, u: Any, v: Any, feed: Any, kill: Any, steps: Any) -> Any:
    def step(_: Any, state: Any) -> Any:
        u, v = state
        reaction = u * v * v
        return u + 0.16 * laplacian(u) - reaction + feed * (1 - u), v + 0.08 * laplacian(v) + reaction - (
            feed + kill
        ) * v

    return lax.fori_loop(0, steps, step, (u, v))


@jax.jit
def shock_tube(start: Any, end: Any) -> Any:
    dx = 1 / start.shape[1]

    def step(state: Any) -> Any:
        q, t = state
        u = q[1] / q[0]
        p = 0.4 * (q[2] - 0.5 * q[1] * u)
        speed = jnp.abs(u) + jnp.sqrt(1.4 * p / q[0])
        dt = jnp.minimum(0.5 * dx / speed.max(), end - t)
        f = jnp.stack([q[1], q[1] * u + p, (q[2] + p) * u])
        flux = 0.5 * (f[:, :-1] + f[:, 1:] - jnp.maximum(speed[:-1], speed[1:]) * jnp.diff(q))
        return q - jnp.pad(dt / dx * jnp.diff(flux), ((0, 0), (1, 1))), t + dt

    return lax.while_loop(lambda state: state[1] < end, step, (start, 0.0))[:1]


@jax.jit
def jacobi_svd(start: Any) -> Any:
    pairs = jnp.triu_indices(len(start), 1)

    def rotate(a: Any, pair: Any) -> Any:
        i, j = pair
        x, y = a[i], a[j]
        alpha, beta, gamma = x @ x, y @ y, x @ y
        needed = jnp.abs(gamma) > 1e-10 * jnp.sqrt(alpha * beta)
        zeta = (beta - alpha) / (2 * gamma)
        t = jnp.where(needed, jnp.copysign(1 / (jnp.abs(zeta) + jnp.sqrt(1 + zeta * zeta)), zeta), 0)
        c = lax.rsqrt(1 + t * t)
        return a.at[jnp.stack([i, j])].set(jnp.stack([c * (x - t * y), c * (t * x + y)])), needed

    def sweep(state: Any) -> Any:
        a, rotated = lax.scan(rotate, state[0], pairs)
        return a, rotated.any()

    a, _ = lax.while_loop(lambda state: state[1], sweep, (start, True))
    return (jnp.sort(jnp.linalg.norm(a, axis=1)),)


@jax.jit
def lasso(x: Any, y: Any, penalty: Any, sweeps: Any) -> Any:
    squares = (x * x).sum(1)

    def coordinate(residual: Any, feature: Any) -> Any:
        row, square, w = feature
        rho = row @ residual + w * square
        updated = jnp.sign(rho) * jnp.maximum(jnp.abs(rho) - penalty, 0) / square
        return residual - (updated - w) * row, updated

    def sweep(_: Any, state: Any) -> Any:
        return lax.scan(coordinate, state[1], (x, squares, state[0]))[::-1]

    return lax.fori_loop(0, sweeps, sweep, (jnp.zeros_like(squares), y))


@jax.jit
def viterbi(prior: Any, transition: Any, emission: Any, seen: Any) -> Any:
    def forward(score: Any, symbol: Any) -> Any:
        candidates = transition + score
        return candidates.max(1) + emission[symbol], candidates.argmax(1)

    score, back = lax.scan(forward, prior + emission[seen[0]], seen[1:])
    first, rest = lax.scan(lambda state, pointers: (pointers[state], state), score.argmax(), back, reverse=True)
    return jnp.concatenate([first[None], rest]), score.max()


@jax.jit
def kruskal(tails: Any, heads: Any, weights: Any, start: Any) -> Any:
    def find_root(parent: Any, v: Any) -> Any:
        def halve(state: Any) -> Any:
            parent, v = state
            above = parent[parent[v]]
            return parent.at[v].set(above), above

        return lax.while_loop(lambda state: state[0][state[1]] != state[1], halve, (parent, v))

    def join(parent: Any, ends: Any) -> Any:
        parent, a = find_root(parent, ends[0])
        parent, b = find_root(parent, ends[1])
        return parent.at[jnp.maximum(a, b)].set(jnp.minimum(a, b)), a != b

    order = jnp.argsort(weights)
    taken = lax.scan(join, start, (tails[order], heads[order]))[1]
    chosen = jnp.zeros_like(tails).at[order].set(taken.astype(tails.dtype))
    return chosen, (chosen * weights).sum()


@partial(jax.jit, static_argnums=0)
def triangles(batched: bool, starts: Any, columns: Any) -> Any:
    rows = jnp.zeros_like(columns).at[starts[1:-1]].add(1, mode="drop").cumsum()

    def common(edge: Any) -> Any:
        v = columns[edge]
        i_end, j_end = starts[rows[edge] + 1], starts[v + 1]

        def advance(state: Any) -> Any:
            i, j, count = state
            a, b = columns[i], columns[j]
            return i + (a <= b), j + (a >= b), count + (a == b)

        return lax.while_loop(lambda s: (s[0] < i_end) & (s[1] < j_end), advance, (edge + 1, starts[v], jnp.int32(0)))[
            2
        ]

    edges = jnp.arange(len(columns), dtype=jnp.int32)
    counts = jax.vmap(common)(edges) if batched else lax.map(common, edges)
    return (jax.ops.segment_sum(counts, rows, len(starts) - 1, indices_are_sorted=True),)


@partial(jax.jit, static_argnums=0)
def kmeans(by_product: bool, points: Any, start: Any, steps: Any) -> Any:
    def step(_: Any, state: Any) -> Any:
        centres = state[0]
        if by_product:
            labels = ((centres**2).sum(1) - 2 * points @ centres.T).argmin(1)
        else:
            labels = ((points[:, None] - centres) ** 2).sum(2).argmin(1)
        counts = jnp.bincount(labels, length=len(start))
        return jax.ops.segment_sum(points, labels, len(start)) / counts[:, None], labels

    return lax.fori_loop(0, steps, step, (start, jnp.zeros(len(points), jnp.int64)))


@jax.jit
def heston(z1: Any, z2: Any, strikes: Any) -> Any:
    rate, kappa, theta, xi, rho = 0.03, 1.5, 0.04, 0.5, -0.7
    steps, paths = z1.shape
    dt = 1 / steps

    def step(state: Any, z: Any) -> Any:
        spot, variance, total = state
        v = jnp.maximum(variance, 0)
        deviation = jnp.sqrt(v * dt)
        spot *= jnp.exp((rate - 0.5 * v) * dt + deviation * z[0])
        variance += kappa * (theta - v) * dt + xi * deviation * (rho * z[0] + (1 - rho**2) ** 0.5 * z[1])
        return (spot, variance, total + spot), None

    total = lax.scan(step, (jnp.full(paths, 100.0), jnp.full(paths, theta), jnp.zeros(paths)), (z1, z2))[0][2]
    return (jnp.exp(-rate) * jnp.maximum(total / steps - strikes[:, None], 0).mean(1),)


def biquad(section: Any, state: Any, value: Any) -> Any:
    out = section[0] * value + state[0]
    return (section[1] * value - section[4] * out + state[1], section[2] * value - section[5] * out), out


@jax.jit
def sosfilt_by_samples(sections: Any, x: Any) -> Any:
    def step(states: Any, value: Any) -> Any:
        after = []
        for section, state in zip(sections, states, strict=True):
            state, value = biquad(section, state, value)
            after.append(state)
        return after, value

    zero = jnp.zeros_like(x[0])
    return (lax.scan(step, [(zero, zero)] * len(sections), x)[1],)


@jax.jit
def sosfilt_by_sections(sections: Any, x: Any) -> Any:
    zero = jnp.zeros_like(x[0])
    for section in sections:
        x = lax.scan(partial(biquad, section), (zero, zero), x)[1]
    return (x,)


FORMS = {
    "gray_scott": [partial(gray_scott, laplacian_by_rolls), partial(gray_scott, laplacian_by_padding)],
    "shock_tube": [shock_tube],
    "jacobi_svd": [jacobi_svd],
    "lasso": [lasso],
    "viterbi": [viterbi],
    "kruskal": [kruskal],
    "triangles": [partial(triangles, True), partial(triangles, False)],
    "kmeans": [partial(kmeans, True), partial(kmeans, False)],
    "heston": [heston],
    "sosfilt": [sosfilt_by_samples, sosfilt_by_sections],
}

prepare = jnp.asarray
finish = jax.block_until_ready
