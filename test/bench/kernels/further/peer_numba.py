"""The workloads of workloads.py in Numba, on one thread but for BLAS. Where there are two forms, the faster counts."""

from typing import Any

import numba
import numpy as np

jit = numba.njit(fastmath=True, error_model="numpy")
inline = numba.njit(fastmath=True, error_model="numpy", inline="always")


@jit
def wrap(a: Any) -> None:
    """Fills the ghost cells of a periodic grid."""
    for j in range(a.shape[1]):
        a[0, j], a[-1, j] = a[-2, j], a[1, j]
    for i in range(a.shape[0]):
        a[i, 0], a[i, -1] = a[i, -2], a[i, 1]


@jit
def gray_scott(start_u: Any, start_v: Any, feed: Any, kill: Any, steps: Any) -> Any:
    rows, columns = start_u.shape
    u, v = np.zeros((rows + 2, columns + 2)), np.zeros((rows + 2, columns + 2))
    next_u, next_v = np.zeros_like(u), np.zeros_like(v)
    u[1:-1, 1:-1], v[1:-1, 1:-1] = start_u, start_v
    for _ in range(steps):
        wrap(u)
        wrap(v)
        for i in range(rows):
            for j in range(columns):
                a, b = u[i + 1, j + 1], v[i + 1, j + 1]
                around_u = u[i, j + 1] + u[i + 2, j + 1] + u[i + 1, j] + u[i + 1, j + 2]
                around_v = v[i, j + 1] + v[i + 2, j + 1] + v[i + 1, j] + v[i + 1, j + 2]
                next_u[i + 1, j + 1] = a + 0.16 * (around_u - 4 * a) - a * b * b + feed * (1 - a)
                next_v[i + 1, j + 1] = b + 0.08 * (around_v - 4 * b) + a * b * b - (feed + kill) * b
        u, v, next_u, next_v = next_u, next_v, u, v
    return u[1:-1, 1:-1].copy(), v[1:-1, 1:-1].copy()


@jit
def shock_tube(start: Any, end: Any) -> Any:
    q, n = start.copy(), start.shape[1]
    f, speed, flux, t, dx = np.empty_like(q), np.empty(n), np.empty(n - 1), 0.0, 1 / n
    while t < end:
        for i in range(n):
            density, momentum, energy = q[0, i], q[1, i], q[2, i]
            u = momentum / density
            p = 0.4 * (energy - 0.5 * momentum * u)
            speed[i] = abs(u) + np.sqrt(1.4 * p / density)
            f[0, i], f[1, i], f[2, i] = momentum, momentum * u + p, (energy + p) * u
        fastest = 0.0
        for i in range(n):
            fastest = max(fastest, speed[i])
        dt = min(0.5 * dx / fastest, end - t)
        for k in range(3):
            for i in range(n - 1):
                flux[i] = 0.5 * (f[k, i] + f[k, i + 1] - max(speed[i], speed[i + 1]) * (q[k, i + 1] - q[k, i]))
            for i in range(n - 2):
                q[k, i + 1] -= dt / dx * (flux[i + 1] - flux[i])
        t += dt
    return (q,)


@jit
def jacobi_svd(start: Any) -> Any:
    a, (n, m), rotated = start.copy(), start.shape, True
    while rotated:
        rotated = False
        for i in range(n - 1):
            for j in range(i + 1, n):
                x, y = a[i], a[j]
                alpha = beta = gamma = 0.0
                for k in range(m):
                    alpha += x[k] * x[k]
                    beta += y[k] * y[k]
                    gamma += x[k] * y[k]
                if abs(gamma) <= 1e-10 * np.sqrt(alpha * beta):
                    continue
                zeta = (beta - alpha) / (2 * gamma)
                t = np.copysign(1 / (abs(zeta) + np.sqrt(1 + zeta * zeta)), zeta)
                c = 1 / np.sqrt(1 + t * t)
                s = c * t
                for k in range(m):
                    x[k], y[k] = c * x[k] - s * y[k], s * x[k] + c * y[k]
                rotated = True
    return (np.sort(np.sqrt((a * a).sum(1))),)


@inline
def dot(x: Any, y: Any) -> Any:
    total = 0.0
    for k in range(len(x)):
        total += x[k] * y[k]
    return total


@jit
def lasso(x: Any, y: Any, penalty: Any, sweeps: Any) -> Any:
    n, m = x.shape
    w, residual, squares = np.zeros(n), y.copy(), np.empty(n)
    for j in range(n):
        squares[j] = dot(x[j], x[j])
    for _ in range(sweeps):
        for j in range(n):
            rho = dot(x[j], residual) + w[j] * squares[j]
            updated = np.sign(rho) * max(abs(rho) - penalty, 0.0) / squares[j]
            change = updated - w[j]
            if change != 0:
                for k in range(m):
                    residual[k] -= change * x[j, k]
                w[j] = updated
    return w, residual


@jit
def viterbi(prior: Any, transition: Any, emission: Any, seen: Any) -> Any:
    length, states = len(seen), len(prior)
    score, following = prior + emission[seen[0]], np.empty(states)
    back, path = np.empty((length, states), np.int32), np.empty(length, np.int32)
    for t in range(1, length):
        for to in range(states):
            best, best_source = -1e300, 0
            for source in range(states):
                candidate = transition[to, source] + score[source]
                if candidate > best:
                    best, best_source = candidate, source
            back[t, to], following[to] = best_source, best + emission[seen[t], to]
        score, following = following, score
    path[-1] = score.argmax()
    for t in range(length - 1, 0, -1):
        path[t - 1] = back[t, path[t]]
    return path, score.max()


@inline
def find_root(parent: Any, v: Any) -> Any:
    while parent[v] != v:
        parent[v] = parent[parent[v]]
        v = parent[v]
    return v


@jit
def join_in_order(order: Any, tails: Any, heads: Any, weights: Any, start: Any) -> Any:
    parent, chosen, total = start.copy(), np.zeros_like(tails), 0.0
    for edge in order:
        a, b = find_root(parent, tails[edge]), find_root(parent, heads[edge])
        if a != b:
            parent[max(a, b)], chosen[edge] = min(a, b), 1
            total += weights[edge]
    return chosen, total


@jit
def kruskal(tails: Any, heads: Any, weights: Any, start: Any) -> Any:
    return join_in_order(np.argsort(weights), tails, heads, weights, start)


def kruskal_with_numpy_sort(tails: Any, heads: Any, weights: Any, start: Any) -> Any:
    return join_in_order(np.argsort(weights), tails, heads, weights, start)


@jit
def triangles(starts: Any, columns: Any) -> Any:
    counts = np.empty(len(starts) - 1, np.int32)
    for u in range(len(counts)):
        count = 0
        for edge in range(starts[u], starts[u + 1]):
            v = columns[edge]
            i, j = edge + 1, starts[v]
            while i < starts[u + 1] and j < starts[v + 1]:
                if columns[i] < columns[j]:
                    i += 1
                elif columns[i] > columns[j]:
                    j += 1
                else:
                    count, i, j = count + 1, i + 1, j + 1
        counts[u] = count
    return (counts,)


@jit
def kmeans(points: Any, start: Any, steps: Any) -> Any:
    (n, dims), k = points.shape, len(start)
    centres, labels = start, np.zeros(n, np.int32)
    for _ in range(steps):
        sums, counts = np.zeros((k, dims)), np.zeros((k, 1))
        for p in range(n):
            best, label = 1e300, 0
            for c in range(k):
                total = 0.0
                for d in range(dims):
                    total += (points[p, d] - centres[c, d]) ** 2
                if total < best:
                    best, label = total, c
            labels[p] = label
            counts[label, 0] += 1
            for d in range(dims):
                sums[label, d] += points[p, d]
        centres = sums / counts
    return centres, labels


@jit
def heston(z1: Any, z2: Any, strikes: Any) -> Any:
    rate, kappa, theta, xi, rho = 0.03, 1.5, 0.04, 0.5, -0.7
    steps, paths = z1.shape
    spot, variance, total, dt = np.full(paths, 100.0), np.full(paths, theta), np.zeros(paths), 1 / steps
    for t in range(steps):
        for p in range(paths):
            v = max(variance[p], 0.0)
            deviation, shock = np.sqrt(v * dt), rho * z1[t, p] + np.sqrt(1 - rho * rho) * z2[t, p]
            spot[p] *= np.exp((rate - 0.5 * v) * dt + deviation * z1[t, p])
            variance[p] += kappa * (theta - v) * dt + xi * deviation * shock
            total[p] += spot[p]
    return (np.exp(-rate) * np.array([np.maximum(total / steps - strike, 0).mean() for strike in strikes]),)


@jit
def sosfilt(sections: Any, x: Any) -> Any:
    y, (length, channels) = x.copy(), x.shape
    z1, z2 = np.zeros((len(sections), channels)), np.zeros((len(sections), channels))
    for t in range(length):
        for s in range(len(sections)):
            b0, b1, b2, a1, a2 = sections[s, 0], sections[s, 1], sections[s, 2], sections[s, 4], sections[s, 5]
            for c in range(channels):
                value = y[t, c]
                out = b0 * value + z1[s, c]
                z1[s, c] = b1 * value - a1 * out + z2[s, c]
                z2[s, c] = b2 * value - a2 * out
                y[t, c] = out
    return (y,)


FORMS = {
    "gray_scott": [gray_scott],
    "shock_tube": [shock_tube],
    "jacobi_svd": [jacobi_svd],
    "lasso": [lasso],
    "viterbi": [viterbi],
    "kruskal": [kruskal, kruskal_with_numpy_sort],
    "triangles": [triangles],
    "kmeans": [kmeans],
    "heston": [heston],
    "sosfilt": [sosfilt],
}


def prepare(value: Any) -> Any:
    return value if value.ndim else value.item()


def finish(results: Any) -> Any:
    return results
