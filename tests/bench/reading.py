"""report and merge on large profiles."""
from pathlib import Path
from typing import Iterator

from bench import Row, best_seconds, command, peak_bytes
from support import TREEPROF
from support.synthetic import write_random

MILLION = 1_000_000
RANKS = 1000


def report_rows() -> Iterator[Row]:
    small = write_random(Path("small.treeprof"), MILLION // 10)
    large = write_random(Path("large.treeprof"), MILLION)
    threads = write_random(Path("threads.treeprof"), MILLION, threads=8)
    cases: dict[str, tuple[str | Path, ...]] = {
        "tree": (large,),
        "tree of 8 threads": (threads,),
        "folded tree": ("--fold", "always", large),
        "inverted": ("--view", "inverted", large),
        "summary": ("--view", "summary", large),
        "flat": ("--view", "flat", large),
        "tree with `--hide`": ("--hide", "7$", large)}
    trials = {name: command(TREEPROF, "report", *words) for name, words in cases.items()}
    seconds = best_seconds({**trials, "small": command(TREEPROF, "report", small)}, repeats=5)
    for name, words in cases.items():
        yield Row(f"`report` on a million nodes, {name}", seconds[name], "s", at_most=2)
        yield Row("Its peak memory, against the file's size",
                  peak_bytes(TREEPROF, "report", *words) / large.stat().st_size, at_most=3)
    yield Row("`report` on ten times the nodes", seconds["tree"] / seconds["small"], at_most=12)


def merge_rows() -> Iterator[Row]:
    folder = Path("ranks")
    folder.mkdir()
    for rank in range(RANKS):
        one = write_random(folder / f"{rank}.treeprof", 1000, rank=rank)
    result = Path("merged.treeprof")
    merge = (TREEPROF, "merge", "--quiet", "-o", result, folder)
    yield Row("`merge` of 1,000 ranks of 1,000 nodes",
              best_seconds({"merge": command(*merge)}, repeats=3)["merge"], "s")
    peak = peak_bytes(*merge)
    needed = peak_bytes(TREEPROF, "report", "--view", "ranks", result) + one.stat().st_size
    yield Row("Its peak memory, against the loaded result and one input", peak / needed,
              at_most=1.1)
    yield Row("Its peak memory, against the result's size", peak / result.stat().st_size)


def rows() -> Iterator[Row]:
    yield from report_rows()
    yield from merge_rows()
