"""Builds expressions of numbers that are defined and exact for every value of their operands."""

import cxx_types as cxx
from cxx_types import Type
from tree import Node, fill


def expression(type_: Type, magnitude: int, template: str, *holes: str | Node) -> Node:
    return Node(fill(template, *holes), type_, magnitude)


def type_of(node: Node) -> Type:
    assert node.type is not None
    return node.type


def literal(type_: Type, value: float) -> Node:
    magnitude = type_.largest if type_.kind == "unsigned" and value < 0 else int(abs(value)) + 1
    return expression(type_, magnitude, "$", cxx.constant(type_, value))


def within(node: Node, magnitude: int) -> Node:
    """The number itself where it is small enough, and otherwise a remainder."""
    if node.magnitude <= magnitude:
        return node
    type_, modulus = type_of(node), min(magnitude, 97)
    if type_.is_integer:
        return expression(cxx.promoted(type_), modulus, f"($ % {modulus})", node)
    return expression(type_, modulus, f"std::fmod($, {cxx.constant(type_, modulus)})", node)


def storable(node: Node, target: Type) -> Node:
    """The expression, made safe to convert implicitly to the target and to keep in a variable."""
    if not target.is_number or target == cxx.BOOL:
        return node
    if not target.wraps:
        return within(node, cxx.STORED)
    return node if type_of(node).is_integer else cast(node, cxx.INT)


def cast(node: Node, target: Type, template: str = "static_cast<{}>($)") -> Node:
    if type_of(node) == target:
        return node
    if target.is_integer and type_of(node).is_integer:
        keeps_value = target.kind == "signed" and node.magnitude <= target.safe
        return expression(target, node.magnitude if keeps_value else target.largest, template.format(target.name), node)
    node = storable(node, target)
    return expression(target, target.largest if target.wraps else node.magnitude, template.format(target.name), node)


def exactly(node: Node, target: Type) -> Node:
    """As `storable`, for braces, which allow no narrowing."""
    return cast(storable(node, target), target) if target.is_number else node


def additive(operator: str, left: Node, right: Node) -> Node:
    """`+`, `-` or `*`. At most one factor may be floating."""
    type_ = cxx.common(type_of(left), type_of(right))
    if type_.wraps:
        return expression(type_, type_.largest, f"($ {operator} $)", left, right)
    if operator == "*":
        right = within(right, 2**15 if type_.is_integer else 7)
        left = within(left, type_.safe // right.magnitude)
        return expression(type_, left.magnitude * right.magnitude, "($ * $)", left, right)
    left, right = within(left, type_.safe // 2), within(right, type_.safe // 2)
    return expression(type_, left.magnitude + right.magnitude, f"($ {operator} $)", left, right)


def divisor(node: Node, sign: str) -> Node:
    """Neither 0 nor -1."""
    type_ = cxx.promoted(type_of(node))
    return expression(type_, type_.largest, f"($ % 4 {sign} 5)", node)


def on_bits(operator: str, left: Node, right: Node) -> Node:
    """`/`, `%`, `&`, `|`, `^`, `<<` or `>>` of integers. A divisor must come from `divisor`."""
    if operator in ("<<", ">>"):
        type_ = cxx.promoted(type_of(left))
        return expression(type_, type_.largest, f"($ {operator} ($ & {type_.bits - 1}))", left, right)
    type_ = cxx.common(type_of(left), type_of(right))
    magnitude = left.magnitude if operator in "/%" else 2 * max(left.magnitude, right.magnitude)
    return expression(type_, type_.largest if type_.wraps else magnitude, f"($ {operator} $)", left, right)


def choice(condition: Node, left: Node, right: Node) -> Node:
    type_ = type_of(left)
    magnitude = max(left.magnitude, right.magnitude)
    if type_ != type_of(right):
        type_ = cxx.common(type_, type_of(right))
        magnitude = type_.largest if type_.wraps else magnitude
    return expression(type_, magnitude, "($ ? $ : $)", condition, left, right)
