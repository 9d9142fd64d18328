"""The benchmarks. scripts/bench runs `rows()` of each AREA.py here, in an empty folder:

    from bench import Row, best_seconds, command

    def rows() -> Iterator[Row]:
        seconds = best_seconds({"plain": command(program), "ours": command(program, env=...)})
        yield Row("ours, against plain", seconds["ours"] / seconds["plain"], "×", at_most=1.3)

Everything in tests/support can be used. Files whose names start with _ are not areas.
"""
import os
import statistics
import time
from dataclasses import dataclass
from typing import Any, Callable, Mapping, TypeVar

from support import execute, require_tool
from support.process import Argument

Key = TypeVar("Key")
Trial = Callable[[], float]


@dataclass
class Row:
    """One line of the table. Without a limit, it is there for comparison."""
    measure: str
    figure: float
    unit: str = "×"
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        return ((self.at_most is None or self.figure <= self.at_most)
                and (self.at_least is None or self.figure >= self.at_least))

    def markdown(self) -> str:
        limits = [f"{sign} {self._with_unit(limit)}" for sign, limit
                  in (("≥", self.at_least), ("≤", self.at_most)) if limit is not None]
        verdict = "" if not limits else "met" if self.met else "**missed**"
        cells = (self.measure, self._with_unit(self.figure), ", ".join(limits), verdict)
        return f"| {' | '.join(cells)} |"

    def _with_unit(self, value: float) -> str:
        number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return number + self.unit if self.unit in ("×", "%", "") else f"{number} {self.unit}"


def interleave(trials: Mapping[Key, Trial], repeats: int = 9) -> dict[Key, list[float]]:
    """Runs the trials in turn, so that a noisy moment hits them all. `--repeats` overrides."""
    figures: dict[Key, list[float]] = {key: [] for key in trials}
    for _ in range(int(os.environ.get("TREEPROF_BENCH_REPEATS", repeats))):
        for key, trial in trials.items():
            figures[key].append(trial())
    return figures


def best_seconds(trials: Mapping[Key, Trial], repeats: int = 9) -> dict[Key, float]:
    """The least figure of each trial: noise only ever adds time."""
    return {key: min(figures) for key, figures in interleave(trials, repeats).items()}


def medians(trials: Mapping[Key, Trial], repeats: int = 9) -> dict[Key, float]:
    return {key: statistics.median(figures)
            for key, figures in interleave(trials, repeats).items()}


def command(*words: Argument, **options: Any) -> Trial:
    """A trial that gives a command's wall time in seconds. `options` go to execute()."""
    options.setdefault("timeout", 1800)

    def trial() -> float:
        start = time.perf_counter()
        execute(*words, **options)
        return time.perf_counter() - start
    return trial


def self_timed(*words: Argument, **options: Any) -> Trial:
    """A trial for a program that measures itself, and prints the figure as its last word."""
    return lambda: float(execute(*words, **options).stdout.split()[-1])


def peak_bytes(*words: Argument, **options: Any) -> int:
    """A command's peak resident memory."""
    result = execute(require_tool("time"), "--format=%M", *words, **options)
    return int(result.stderr.split()[-1]) * 1024
