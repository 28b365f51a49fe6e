"""Removes the parentheses that precedence makes redundant, so that a rewriter cannot lean on them.

The generator puts spaces around binary operators and around nothing else that looks like one.
"""

import re
from collections.abc import Callable
from zlib import crc32

LEVELS = [",", "? : = += -= *= /= %= &= |= ^= <<= >>=", "||", "&&", "|", "^", "&", "== !=", "< <= > >="]
LEVELS += ["<< >>", "+ -", "* / %"]
PRECEDENCE = {operator: level for level, operators in enumerate(LEVELS) for operator in operators.split()}
COMMA, ASSIGNMENT, RELATION, UNARY = 0, 1, PRECEDENCE["<"], len(LEVELS)

OPERATOR = "|".join(re.escape(operator) for operator in PRECEDENCE if operator != ",")
TOKEN = re.compile(rf"(?<= )(?:{OPERATOR})(?= )|\.\.\.|\w+|\S")
OPENS_OPERAND = {"(", "[", "{", ",", ";", "return"}
CLOSES_OPERAND = {")", "]", "}", ",", ";"}


def _one_in_eight(group: str) -> bool:
    return crc32(group.encode()) % 8 == 0


def minimal(source: str, keep: Callable[[str], bool] = _one_in_eight) -> str:
    """The same program. Some redundant pairs stay, as they do in real code."""
    tokens = list(TOKEN.finditer(source))
    # The tokens of each bracket that is open, without the insides of brackets that have stayed.
    stack: list[list[re.Match[str]]] = [[]]
    dropped: set[int] = set()
    for index, token in enumerate(tokens):
        if token[0] in "([{":
            stack.append([token])
        elif token[0] in ")]}":
            opening, *inside = stack.pop()
            before, after = stack[-1][-2:], tokens[index + 1 : index + 3]
            stays = opening[0] != "(" or keep(source[opening.start() : token.end()])
            if not stays and _is_redundant(before, inside, after):
                dropped |= {opening.start(), token.start()}
                stack[-1] += inside
            else:
                stack[-1] += [opening, token]
        else:
            stack[-1].append(token)
    return "".join(character for place, character in enumerate(source) if place not in dropped)


def _precedence(token: re.Match[str]) -> int:
    is_spaced = token.string[token.start() - 1] == token.string[token.end() : token.end() + 1] == " "
    return PRECEDENCE.get(token[0], UNARY) if is_spaced or token[0] == "," else UNARY


def _is_redundant(before: list[re.Match[str]], inside: list[re.Match[str]], after: list[re.Match[str]]) -> bool:
    # A fold and its operands need theirs, and `[[` would open an attribute.
    if not (before and inside and after) or inside[0][0] == "[" or any(t[0] == "..." for t in before + inside + after):
        return False
    left, own, right = _precedence(before[-1]), min(map(_precedence, inside)), _precedence(after[0])
    is_whole_on_left, is_whole_on_right = before[-1][0] in OPENS_OPERAND, after[0][0] in CLOSES_OPERAND
    # This is a call, a cast, or the operand of a prefix or postfix operator.
    if own == COMMA or (left == UNARY and not is_whole_on_left) or (right == UNARY and not is_whole_on_right):
        return False
    # Compilers reject `a < b < c`. Without an operator at all, `void((*p));` would become a declaration.
    if own == right == RELATION or (own == UNARY and is_whole_on_left and is_whole_on_right):
        return False
    fits_left = is_whole_on_left or own > left or own == left == ASSIGNMENT
    fits_right = is_whole_on_right or after[0][0] == ":" or own > right or own == right != ASSIGNMENT
    return fits_left and fits_right
