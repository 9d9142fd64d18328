"""Checks of figures that chance can spoil, and the only retry that a test may have.

    @statistical
    def test_example():
        node = sample("cpu", program).profile.find("main/heavy")
        assert node.estimated  # Fails at once, as do a crash, a hang and a broken invariant.
        expect_estimate(node.cpu_ns, near(300))  # A miss runs the test again.
"""
import functools
import math
import warnings
from typing import Any, Callable

TRIES = 3

_misses: list[str] | None = None  # Of the try in progress.


class ToleranceError(AssertionError):
    """An estimate was out of bounds."""


class Retried(UserWarning):
    """Listed in pytest's summary."""


def expect_estimate(actual: Any, expected: Any, what: str = "") -> None:
    """`expected` is a pytest.approx()."""
    __tracebackhide__ = True
    if actual != expected:
        _miss(f"{what or 'the estimate'} is {actual}, not {expected}")


def expect_between(actual: float, least: float = -math.inf, most: float = math.inf,
                   what: str = "") -> None:
    __tracebackhide__ = True
    if not least <= actual <= most:
        _miss(f"{what or 'the estimate'} is {actual}, not from {least} to {most}")


def _miss(message: str) -> None:
    """In a statistical test the try goes on, so that a miss can't hide a later failure."""
    __tracebackhide__ = True
    if _misses is None:
        raise ToleranceError(message)
    _misses.append(message)


def statistical(test: Callable[..., None]) -> Callable[..., None]:
    """Runs a test again if all that went wrong was expect_estimate() or expect_between()."""
    @functools.wraps(test)
    def tried(**arguments: Any) -> None:
        global _misses
        for tries_left in reversed(range(TRIES)):
            misses = _misses = []
            try:
                test(**arguments)
            finally:
                _misses = None
            if not misses:
                return
            if tries_left:
                warnings.warn("; ".join(misses), Retried)
        raise ToleranceError(f"on the last of {TRIES} tries, " + "; ".join(misses))
    return tried
