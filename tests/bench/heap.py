"""What --with heap costs, beside heaptrack."""
from typing import Iterator

from bench import Row, best_seconds, command
from support import LEAN, TREEPROF, compile_program, noted, record_with_run, require_tool
from support.process import Argument
from support.real import JSON

BLOCKS = 2_000_000


def times(name: str, plain: list[Argument], lean: list[Argument]) -> Iterator[Row]:
    run: list[Argument] = [TREEPROF, "run", "-q", "-o", "heap.treeprof", "--mode", "adaptive"]
    seconds = best_seconds({
        "plain": command(*plain),
        "heaptrack": command(require_tool("heaptrack"), "-o", "heaptrack.data", *plain),
        "without": command(*run, "--", *lean),
        "heap": command(*run, "--with", "heap", "--", *lean),
        "sampled": command(*run, "--with", "heap", "--heap-interval", "512K", "--", *lean)},
        repeats=3)
    yield Row(f"{name}: heaptrack, against no profiler", seconds["heaptrack"] / seconds["plain"])
    yield Row(f"{name}: `--with heap`, against the same run without",
              seconds["heap"] / seconds["without"])
    yield Row(f"{name}: time added, against heaptrack's",
              (seconds["heap"] - seconds["without"]) / (seconds["heaptrack"] - seconds["plain"]),
              at_most=1 / 3)
    yield Row(f"{name}: `--heap-interval 512K`, against the same run without `heap`",
              seconds["sampled"] / seconds["without"], at_most=1.05)


def rows() -> Iterator[Row]:
    rounds = JSON.rounds(seconds=1)
    yield from times("nlohmann/json", [JSON.compile(instrument=False), rounds],
                     [JSON.compile(LEAN), rounds])
    holds = compile_program("shim/heap/holds.c", build=LEAN)
    yield from times("Two threads that free each other's blocks",
                     [compile_program("shim/heap/holds.c", instrument=False), "swaps", 3_000_000],
                     [holds, "swaps", 3_000_000])

    def peak_bytes(*options: str) -> int:
        record_with_run(holds, "many", BLOCKS, options=options)
        return noted("peak_bytes")

    yield Row("Memory for each live block", (peak_bytes("--with", "heap") - peak_bytes()) / BLOCKS,
              "bytes", at_most=32)
    few, many = (record_with_run(holds, "repeats", count, options=["--with", "heap"]).file.stat()
                 for count in (100_000, 999_999))
    yield Row("File size after ten times the allocations", many.st_size / few.st_size, at_most=1)
