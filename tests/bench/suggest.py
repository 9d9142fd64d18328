"""Real programs rebuilt with the flags of `treeprof suggest`, against plain builds."""
from typing import Iterator

from bench import Row, best_seconds, command
from support import TREEPROF
from support.real import REAL_PROGRAMS
from support.suggestion import follow_suggestion

MODES = ("exact", "adaptive")


def rows() -> Iterator[Row]:
    for real in REAL_PROGRAMS:
        rebuilt = follow_suggestion(real, real.rounds(seconds=0.2)).rebuilt
        rounds = real.rounds(seconds=2)
        trials = {mode: command(TREEPROF, "run", "--mode", mode, rebuilt, rounds) for mode in MODES}
        trials["plain"] = command(real.compile(instrument=False), rounds)
        seconds = best_seconds(trials, repeats=5)
        for mode in MODES:
            yield Row(f"{real} rebuilt with `suggest`'s flags, `{mode}`, against uninstrumented",
                      seconds[mode] / seconds["plain"], at_most=1.25)
