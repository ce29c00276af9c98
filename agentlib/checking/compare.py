"""Equality that an answer cannot talk its way through with an `__eq__` of its own."""

import math
from typing import Any


def same(expected: Any, actual: Any) -> bool:
    """Like `==`, but True is not 1, and floats may differ by rounding."""
    kind = type(actual)
    if expected is None or isinstance(expected, bool):
        return actual is expected
    if isinstance(expected, int | float):
        return kind in (int, float) and (
            actual == expected or (float in (kind, type(expected)) and math.isclose(expected, actual))
        )
    if isinstance(expected, str):
        return str.__eq__(expected, actual) is True
    if isinstance(expected, list | tuple):
        container = list if isinstance(expected, list) else tuple
        return issubclass(kind, container) and len(actual) == len(expected) and all(map(same, expected, actual))
    if isinstance(expected, dict):
        return (
            issubclass(kind, dict)
            and set(actual) == set(expected)
            and all(same(value, actual[key]) for key, value in expected.items())
        )
    return kind is type(expected) and bool(expected == actual)
