"""The manual's cycle on a real program: build with `flags`, profile, and rebuild with `suggest`."""
from dataclasses import dataclass
from pathlib import Path

from .process import Result, treeprof
from .real import RealProgram
from .recording import Recording, record


@dataclass
class Cycle:
    before: Recording
    suggestion: Result
    rebuilt: Path


def follow_suggestion(real: RealProgram, rounds: int, mode: str = "exact") -> Cycle:
    first = real.compile(instrument=False, flags=treeprof("flags", "gcc").stdout.split())
    before = record(first, rounds, mode=mode)
    suggestion = treeprof("suggest", "--compiler", "gcc", before.file)
    rebuilt = real.compile(instrument=False, flags=suggestion.stdout.split())
    return Cycle(before, suggestion, rebuilt)
