"""Local arrays with staged indices and sizes, pointers and spans into them, and algorithms. Each prints a digest."""

import expressions
from scope import Scope
from tree import Node, text

# Below and above the size at which an array is one buffer, and with a size that is staged.
ARRAYS = ["unsigned v[5] = {a, 3, b, 3, 9};", "std::array<unsigned, 20> v{7, a, 1, b};", "unsigned v[40] = {b, a};"]
VECTORS = ["std::vector<unsigned> v{b, 4, a, 1};", "std::vector<unsigned> v(4 + n % 20, a);"]
INDICES = ["a % std::size(v)", "b % std::size(v)", "v[1] % std::size(v)", "n % 4", "0", "3"]
CONDITIONS = ["c", "!c", "a < b", "v[{i}] % 2 == 0", "n % 2 == 0"]
STEPS = [
    "v[{i}] += v[{j}] + 1;",
    "std::swap(v[{i}], v[{j}]);",
    "({c} ? v[{i}] : v[{j}]) ^= 5;",
    "if ({c}) v[{i}] = b;",
    "for (unsigned& each : v) each += {c} ? a : 2;",
    "for (std::size_t k = {i}; k + 1 < std::size(v) && {c}; ++k) v[k + 1] -= v[k];",
    "{{ unsigned* p = std::data(v) + {i}; while (p != std::data(v) && *p % 3 != 0) *p-- += 1; *p *= 3; }}",
    "{{ auto out = std::begin(v); for (unsigned each : v) if (each % 2 == b % 2) *out++ = each + 1; }}",
    "{{ std::span<unsigned> s(v); if ({c}) s = s.subspan({i}); s.front() += static_cast<unsigned>(s.size()); }}",
    "std::sort(std::begin(v) + {i}, std::end(v), [](unsigned x, unsigned y) {{ return x % 4 < y % 4; }});",
    "std::rotate(std::begin(v), std::begin(v) + {i}, std::end(v));",
    "std::nth_element(std::begin(v), std::begin(v) + {i}, std::end(v));",
    "*std::ranges::max_element(v) /= 2;",
    "std::partial_sum(std::begin(v), std::end(v), std::begin(v));",
    "v[0] += static_cast<unsigned>(std::remove(std::begin(v), std::end(v), a) - std::begin(v));",
    "for (unsigned each : v | std::views::reverse | std::views::take({i})) v[0] = v[0] * 3 + each;",
]
# A tensor may not make a pointer null. `bias` changes from call to call, so later traces stage these conditions.
NULL_STEPS = [
    "{{ unsigned* p = (n + bias) % 3 == 0 ? nullptr : &v[{i}]; if (p) *p += 7; else v[0] ^= 1; }}",
    "{{ unsigned* p = nullptr; for (unsigned k = 0; k < 4; ++k) if ((k * bias + n) % 5 == 0) p = std::data(v) + k; "
    "v[{i}] += p != nullptr ? *p : 3; }}",
    "{{ unsigned* p = std::data(v); while (p) {{ *p += b; p = p - std::data(v) < (bias & 3) ? p + 1 : nullptr; }} }}",
    "if (unsigned* p = [&]() -> unsigned* {{ if (bias % 2 == 0) return nullptr; return &v[n % 4]; }}()) *p *= 3;",
]
VECTOR_STEPS = [
    "for (unsigned k = 0; k < n % 3; ++k) v.push_back(v[{i}] + k);",
    "v.resize(v.size() + n % 2, b);",
    "{{ std::vector<unsigned> w = v; w[{i}] += 1; if ({c}) v = w; }}",
    "{{ unsigned& kept = v[{i}]; std::vector<unsigned> w = std::move(v); kept += 2; v = std::move(w); }}",
    "v.insert(v.begin() + n % 4, a);",
]
# These leave their mark on `v`.
OTHER_CONTAINERS = [
    "{{ std::vector<std::vector<unsigned>> t(n % 3 + 2, std::vector<unsigned>(n % 5 + 1, a)); t[n % 2][n % 5] += b; "
    "for (const auto& row : t) v[{i}] += row.back(); }}",
    "{{ std::vector<std::vector<unsigned>> t(n % 3 + 2); "
    "for (unsigned k = 0; k <= n; ++k) t[k % 2].push_back(v[k % 4]); "
    "if (n % 2 == 0) std::swap(t[0], t[1]); t.push_back(t[1]); for (unsigned each : t.back()) v[{i}] += each; }}",
    "{{ std::vector<bool> bits(n + 2); for (unsigned k = 0; k <= n; ++k) bits[k + 1] = !bits[k] && v[k % 4] % 2 == 0; "
    "v[{i}] += bits[n + 1] ? 1U : 2U; }}",
    "{{ std::deque<unsigned> d; for (unsigned k = 0; k < n + 2; ++k) d.push_back(v[k % 4] + k); "
    "for (unsigned k = 0; k < n; ++k) d.pop_front(); v[{i}] = d.front() ^ d[1]; }}",
    "{{ std::priority_queue<unsigned> q; for (unsigned k = 0; k < n + 2; ++k) q.push(v[k % 4] * k); q.pop(); "
    "v[{i}] = q.top(); }}",
    "std::memmove(std::data(v) + n % 2, std::data(v) + b % 2, 3 * sizeof(unsigned));",
    "std::memset(std::data(v) + {i}, static_cast<int>(a % 256), sizeof(unsigned));",
]
DIGEST = "unsigned digest = 0; for (unsigned each : v) digest = digest * 31 + each; graph::print(digest);"


def effect(scope: Scope) -> Node:
    def filled(template: str) -> str:
        indices = {"i": scope.pick(INDICES), "j": scope.pick(INDICES)}
        return template.format(c=scope.pick(CONDITIONS).format(**indices), **indices)

    is_vector = scope.chance(0.5)
    steps = [
        filled(scope.pick(STEPS + NULL_STEPS + OTHER_CONTAINERS + VECTOR_STEPS * is_vector))
        for _ in range(scope.random.randint(1, 4))
    ]
    body = " ".join([scope.pick(VECTORS if is_vector else ARRAYS), *steps, DIGEST])
    # `n` decides sizes, which a tensor may not.
    sized = f"for (unsigned n = {scope.random.randrange(20)}, end = n + 2; n < end; ++n) {{ {body} }}"
    arguments = [expressions.integer(scope, 1), expressions.integer(scope, 1), expressions.boolean(scope, 1)]
    template = f"[]([[maybe_unused]] unsigned a, [[maybe_unused]] unsigned b, [[maybe_unused]] bool c) {{ {sized} }}"
    return text(template + "(static_cast<unsigned>($), static_cast<unsigned>($), $)", *arguments)
