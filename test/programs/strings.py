"""Local strings that are made, edited, compared and searched at staged positions. Each prints a digest."""

from scope import Scope
from tree import Node, text

# A tensor may not decide on a text, so all numbers come from `bias`, which changes from call to call.
COUNTS = ["n % 4", "n / 3 % 3", "t.size() % 5", "0", "2"]
POSITIONS = ["n % (s.size() + 1)", "n / 2 % (s.size() + 1)", "s.size() / 2", "s.size()", "0"]
CHARACTERS = ["static_cast<char>('a' + n % 3)", "'a'", "static_cast<char>(n % 3 * 100)"]
# Below and above the size at which a string allocates.
LITERALS = ['""', '"ab"', '"abcabcabcabcabcabc"']
STRINGS = [
    "t",
    "s",
    "std::string({k}, {h})",
    "std::string({l})",
    "s.substr({p})",
    "s.substr({p}, {k})",
    "(t + {h})",
    "({h} + s)",
    "({l} + t + s)",
    "std::to_string(bias * 977)",
    "std::to_string(n * 0x9E3779B97F4A7C15ULL)",
    "({c} ? s : t)",
    'std::string({c} ? {l} : "c")',
    "std::string(s.rbegin(), s.rend())",
    "std::string(s.begin() + {p}, s.end())",
]
CONDITIONS = ["n % 2 == 0", "n % 3 != 1", "s.empty()", "s == t", "s < t", "t >= {l}", "s.find({h}) < 3"]
STEPS = [
    "s = {s};",
    "t = {s};",
    "s += {s};",
    "s += {h};",
    "s.append({k}, {h});",
    "t.push_back({h});",
    "if (!s.empty()) s.pop_back();",
    "s.insert({p}, {s});",
    "s.insert({p}, {k}, {h});",
    "s.insert(s.begin() + {p}, {h});",
    "s.erase({p}, {k});",
    "s.erase(s.begin() + {p}, s.end());",
    "s.replace({p}, {k}, {s});",
    "s.resize({k} + 1, {h});",
    "s.reserve({k});",
    "t.clear();",
    "s.swap(t);",
    "{{ std::string kept = std::move(s); s = t; t = std::move(kept); }}",
    "std::reverse(s.begin() + {p}, s.end());",
    "if (!s.empty()) s[n % s.size()] = {h};",
    "if (!s.empty()) t += s.front() < s.back() ? s.at(n % s.size()) : 'z';",
    "for (char& each : s) each = each == 'a' ? {h} : each;",
    "t += std::to_string(s.find({s}, {k}));",
    "s = [](std::string own, const std::string& other) {{ own += other; return own; }}({s}, t);",
]
CONTROL = ["@", "@", "if ({c}) {{ @ }}", "for (unsigned k = 0; k < n % 3; ++k) {{ @ }}"]
DIGEST = "unsigned digest = 0; for (char each : s + '|' + t) digest = digest * 31 + each; graph::print(digest);"


def effect(scope: Scope) -> Node:
    def filled(template: str, **inner: str) -> str:
        leaves = {"k": COUNTS, "p": POSITIONS, "h": CHARACTERS, "l": LITERALS}
        return template.format(**{name: scope.pick(choices) for name, choices in leaves.items()}, **inner)

    def step() -> str:
        condition = filled(scope.pick(CONDITIONS))
        template = scope.pick(CONTROL).replace("@", scope.pick(STEPS))
        return filled(template, c=condition, s=filled(scope.pick(STRINGS), c=condition))

    start = filled("std::string t = {l}, s(n % 5, {h});")
    body = " ".join([start, *(step() for _ in range(scope.random.randint(1, 4))), DIGEST])
    return text(f"[](unsigned n) {{ {body} }}(static_cast<unsigned>(bias + {scope.random.randrange(20)}))")
