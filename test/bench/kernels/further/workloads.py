"""Ten everyday kernels. Each function gives seeded inputs, and the results that NumPy or SciPy computes from them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import signal, sparse

Case = tuple[list[Any], list[Any]]


def gray_scott(rng: Generator) -> Case:
    """Reaction and diffusion of two species on a periodic grid."""
    shape, feed, kill, steps = (180, 220), 0.035, 0.06, 80
    start = rng.uniform(0.5, 1, shape), rng.uniform(0, 0.3, shape)
    u, v = start

    def laplacian(a: Any) -> Any:
        return sum(np.roll(a, shift, axis) for axis in (0, 1) for shift in (-1, 1)) - 4 * a

    for _ in range(steps):
        reaction = u * v * v
        u, v = (
            u + 0.16 * laplacian(u) - reaction + feed * (1 - u),
            v + 0.08 * laplacian(v) + reaction - (feed + kill) * v,
        )
    return [*start, np.float64(feed), np.float64(kill), np.int32(steps)], [u, v]


def shock_tube(rng: Generator) -> Case:
    """Euler's equations in 1D with Rusanov fluxes, a CFL time step, and fixed end cells, up to a given time."""
    n, end = 800, 0.2
    left = np.arange(n) < n // 2
    start = np.stack([np.where(left, 1, 0.125) * rng.uniform(0.99, 1.01, n), np.zeros(n), np.where(left, 2.5, 0.25)])
    q, t, dx = start.copy(), 0.0, 1 / n
    while t < end:
        u = q[1] / q[0]
        p = 0.4 * (q[2] - 0.5 * q[1] * u)
        speed = np.abs(u) + np.sqrt(1.4 * p / q[0])
        dt = min(0.5 * dx / speed.max(), end - t)
        f = np.stack([q[1], q[1] * u + p, (q[2] + p) * u])
        flux = 0.5 * (f[:, :-1] + f[:, 1:] - np.maximum(speed[:-1], speed[1:]) * np.diff(q))
        q[:, 1:-1] -= dt / dx * np.diff(flux)
        t += dt
    return [start, np.float64(end)], [q]


def jacobi_svd(rng: Generator) -> Case:
    """Singular values by one-sided Jacobi: pairs of rows are rotated until all are orthogonal."""
    a = rng.standard_normal((64, 150))
    return [a], [np.linalg.svd(a, compute_uv=False)[::-1]]


def lasso(rng: Generator) -> Case:
    """L1-penalised least squares by cyclic coordinate descent. There is a row for each feature."""
    features, samples, penalty, sweeps = 300, 500, 20.0, 30
    x = rng.standard_normal((features, samples)) + 0.5 * rng.standard_normal(samples)
    y = (rng.standard_normal(features) * (rng.random(features) < 0.2)) @ x + rng.standard_normal(samples)
    w, residual = np.zeros(features), y.copy()
    for _ in range(sweeps):
        for j, row in enumerate(x):
            residual += w[j] * row
            rho = row @ residual
            w[j] = np.sign(rho) * max(abs(rho) - penalty, 0) / (row @ row)
            residual -= w[j] * row
    return [x, y, np.float64(penalty), np.int32(sweeps)], [w, residual]


def viterbi(rng: Generator) -> Case:
    """The likeliest path of a hidden Markov model, from log probabilities. Transitions are [to, from]."""
    states, symbols, length = 48, 20, 1500
    prior = np.log(rng.dirichlet(np.ones(states)))
    transition = np.log(rng.dirichlet(np.ones(states), states)).T
    emission = np.log(rng.dirichlet(np.ones(symbols), states)).T
    seen = rng.integers(0, symbols, length, dtype=np.int32)
    score, back = prior + emission[seen[0]], []
    for symbol in seen[1:]:
        candidates = transition + score
        back.append(candidates.argmax(1))
        score = candidates.max(1) + emission[symbol]
    path = [score.argmax()]
    for pointers in reversed(back):
        path.append(pointers[path[-1]])
    return [prior, transition, emission, seen], [np.array(path[::-1]), score.max()]


def kruskal(rng: Generator) -> Case:
    """The minimum spanning tree of a grid, by sorting the edges and union-find with path halving."""
    side = 140
    n = side * side
    grid = np.arange(n, dtype=np.int32).reshape(side, side)
    tails = np.concatenate([grid[:-1].ravel(), grid[:, :-1].ravel()])
    heads = np.concatenate([grid[1:].ravel(), grid[:, 1:].ravel()])
    weights = rng.uniform(1, 2, len(tails))
    tree = sparse.csgraph.minimum_spanning_tree(sparse.csr_matrix((weights, (tails, heads)), (n, n)))
    chosen = np.isin(weights, tree.data).astype(np.int32)
    return [tails, heads, weights, np.arange(n, dtype=np.int32)], [chosen, tree.sum()]


def triangles(rng: Generator) -> Case:
    """Triangles counted at their lowest vertex, by intersecting sorted lists of higher neighbours."""
    n, edges = 3000, 40_000
    a = rng.integers(0, n, edges)
    b = (a + rng.geometric(0.02, edges)) % n
    upper = sparse.csr_matrix((np.ones(edges, np.int64), (np.minimum(a, b), np.maximum(a, b))), (n, n))
    upper.sum_duplicates()
    upper.data[:] = 1
    counts = np.asarray((upper @ upper).multiply(upper).sum(1)).ravel()
    return [upper.indptr.astype(np.int32), upper.indices.astype(np.int32)], [counts]


def kmeans(rng: Generator) -> Case:
    """Lloyd's iterations: each point goes to its nearest centre, and each centre to its points' mean."""
    n, dims, k, steps = 5000, 8, 16, 10
    points = rng.standard_normal((n, dims)) + 2 * rng.standard_normal((k, dims))[rng.integers(0, k, n)]
    centres = points[:k]
    for _ in range(steps):
        labels = ((points[:, None] - centres) ** 2).sum(2).argmin(1)
        centres = np.stack([points[labels == c].mean(0) for c in range(k)])
    return [points, points[:k], np.int32(steps)], [centres, labels]


def heston(rng: Generator) -> Case:
    """Monte Carlo prices of Asian calls under Heston's model, by full-truncation Euler steps from given normals."""
    steps, paths = 100, 4000
    z1, z2 = rng.standard_normal((2, steps, paths))
    strikes, dt = np.linspace(80, 120, 9), 1 / steps
    rate, kappa, theta, xi, rho = 0.03, 1.5, 0.04, 0.5, -0.7
    spot, variance, total = np.full(paths, 100.0), np.full(paths, theta), 0
    for a, b in zip(z1, z2, strict=True):
        v = np.maximum(variance, 0)
        spot = spot * np.exp((rate - 0.5 * v) * dt + np.sqrt(v * dt) * a)
        variance = variance + kappa * (theta - v) * dt + xi * np.sqrt(v * dt) * (rho * a + np.sqrt(1 - rho**2) * b)
        total = total + spot
    return [z1, z2, strikes], [np.exp(-rate) * np.maximum(total / steps - strikes[:, None], 0).mean(1)]


def sosfilt(rng: Generator) -> Case:
    """A Butterworth band-pass as a cascade of biquads in transposed direct form II, on interleaved channels."""
    sections, x = signal.butter(5, [0.05, 0.3], "bandpass", output="sos"), rng.standard_normal((30_000, 8))
    return [sections, x], [signal.sosfilt(sections, x, axis=0)]


WORKLOADS: list[Callable[[Generator], Case]] = [
    gray_scott,
    shock_tube,
    jacobi_svd,
    lasso,
    viterbi,
    kruskal,
    triangles,
    kmeans,
    heston,
    sosfilt,
]
