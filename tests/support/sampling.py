"""What the tests of sampling share."""
from pathlib import Path
from typing import Any, Iterator

import pytest

from .compiler import Build, compile_program
from .process import Argument
from .profile import Node
from .recording import Recording, record_with_run

MS = 1_000_000
WITH_AND_WITHOUT_FRAME_POINTERS = [Build("gcc", "-O2"), Build("gcc", "-O0"), Build("clang", "-O2"),
                                   Build("clang", "-O2", ("-fno-omit-frame-pointer",))]
each_frame_layout = pytest.mark.parametrize("build", WITH_AND_WITHOUT_FRAME_POINTERS, ids=str)


def sampling_program(name: str, build: Build = Build(), instrument: bool = False) -> Path:
    """Identical functions stay apart, and lazy binding's large frames stay off small stacks."""
    apart = ["-fno-ipa-icf"] if build.compiler == "gcc" else []
    return compile_program(f"shim/sampling/{name}", build=build, instrument=instrument,
                           flags=[*apart, "-Wl,-z,now", "-lz"])


def sample(kind: str, *command: Argument, options: tuple[Argument, ...] = (),
           **how: Any) -> Recording:
    """Under `treeprof run`. The kind may also be "adaptive"."""
    choice = ("--mode" if kind == "adaptive" else "--sample", kind)
    return record_with_run(*command, options=("--quiet", *choice, *options), **how)


def subtree(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield pending[-1]
        pending += pending.pop().children


def samples_under(node: Node) -> int:
    return sum(each.samples for each in subtree(node))


def near(expected_ms: float, within: float = 0.1) -> Any:
    """In nanoseconds, give or take a share of it."""
    return pytest.approx(expected_ms * MS, rel=within)
