"""The conditions in which the generator's tables and the known bugs' signatures are written."""

from collections.abc import Set

Properties = frozenset[str]


def holds(condition: str, properties: Set[str]) -> bool:
    """Every word must hold. `a|b` is either, `!a|b` is neither, and `or` separates alternatives."""
    return any(
        all(
            properties.isdisjoint(word.removeprefix("!").split("|")) == word.startswith("!")
            for word in alternative.split()
        )
        for alternative in condition.split(" or ")
    )
