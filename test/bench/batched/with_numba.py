"""The workloads of product.cpp in Numba's prange, on scalars and tuples so that no item allocates."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import float32 as f32
from numba import njit, prange, uint32


def slope(k: Any, a: float, b: float, c: float) -> tuple[float, float, float]:
    slow, back, fast = k[0] * a, k[1] * b * c, k[2] * b * b
    return back - slow, slow - back - fast, fast


def solve(m: Any, x: float, y: float, z: float) -> tuple[float, float, float]:
    a, b, c, d, e, f, g, h, i = m
    scale = 1 / (a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))
    return (
        scale * (x * (e * i - f * h) + y * (c * h - b * i) + z * (b * f - c * e)),
        scale * (x * (f * g - d * i) + y * (a * i - c * g) + z * (c * d - a * f)),
        scale * (x * (d * h - e * g) + y * (b * g - a * h) + z * (a * e - b * d)),
    )


slope, solve = njit(slope), njit(solve, error_model="numpy")


def stiff(rates: Any) -> Any:
    out = np.empty_like(rates)
    for item in prange(len(rates)):
        k = rates[item]
        a, b, c, time, step = 1.0, 0.0, 0.0, 0.0, 1e-6
        while time < 40:
            h = min(step, 40 - time)
            g = 1.7071067811865475 * h
            by_a, by_b, by_c, fast = g * k[0], g * k[1] * c, g * k[1] * b, 2 * g * k[2] * b
            m = (1 + by_a, -by_b, -by_c, -by_a, 1 + by_b + fast, by_c, 0.0, -fast, 1.0)
            p = solve(m, *slope(k, a, b, c))
            s = slope(k, a + h * p[0], b + h * p[1], c + h * p[2])
            q = solve(m, s[0] - 2 * p[0], s[1] - 2 * p[1], s[2] - 2 * p[2])
            error = 0.0
            for species, y in enumerate((a, b, c)):
                error = max(error, abs(h * (p[species] + q[species]) / 2) / (1e-6 + 1e-3 * abs(y)))
            if error <= 1:
                a += h * (1.5 * p[0] + 0.5 * q[0])
                b += h * (1.5 * p[1] + 0.5 * q[1])
                c += h * (1.5 * p[2] + 0.5 * q[2])
                time += h
            step = h * min(max(0.9 / math.sqrt(error + 1e-9), 0.2), 5)
        out[item] = a, b, c
    return out


def barrier(seeds: Any) -> Any:
    out = np.zeros(len(seeds), np.float32)
    for item in prange(len(seeds)):
        state, price = seeds[item], f32(100)
        for _ in range(1000):
            state = uint32(state * 1664525 + 1013904223)
            radius = np.sqrt(f32(-2) * np.log((f32(state >> 8) + f32(0.5)) / f32(16777216)))
            state = uint32(state * 1664525 + 1013904223)
            price *= np.exp(f32(0.01) * radius * np.cos(f32(6.2831853) * (f32(state >> 8) + f32(0.5)) / f32(16777216)))
            if price < 90 or price > 140:
                price = f32(0)
                break
        out[item] = max(price - f32(100), f32(0))
    return out


def rays(directions: Any) -> Any:
    out = np.empty(len(directions), np.float32)
    for item in prange(len(directions)):
        d, distance = directions[item], f32(0)
        for _ in range(256):
            x, y, z = distance * d[0], f32(1) + distance * d[1], distance * d[2] - f32(5)
            sphere = np.sqrt((x + f32(1)) * (x + f32(1)) + (y - f32(1)) * (y - f32(1)) + z * z) - f32(1)
            ring = np.sqrt((x - f32(1.5)) * (x - f32(1.5)) + z * z) - f32(0.8)
            gap = min(sphere, np.sqrt(ring * ring + (y - f32(0.6)) * (y - f32(0.6))) - f32(0.25), y)
            if gap < f32(1e-3) or distance > 50:
                break
            distance += gap
        out[item] = min(distance, f32(50))
    return out


def workload(name: str) -> Callable[[Any], Any]:
    function = {"stiff": stiff, "barrier": barrier, "rays": rays}[name]
    compiled: Callable[[Any], Any] = njit(function, parallel=True, error_model="numpy")
    return compiled
