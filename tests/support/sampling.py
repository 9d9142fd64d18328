"""What the tests of sampling share."""
import contextlib
import functools
from pathlib import Path
from typing import Any, Callable, Iterator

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


def statistical(test: Callable[..., None]) -> Callable[..., None]:
    """Samples are random, and a loaded machine can starve the sampler: a test gets three tries.

    Only for tests of figures. One that looks for harm to the program must pass the first time.
    """
    @functools.wraps(test)
    def tried(**arguments: Any) -> None:
        for _ in range(2):
            with contextlib.suppress(AssertionError):
                return test(**arguments)
        return test(**arguments)
    return tried


def subtree(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield pending[-1]
        pending += pending.pop().children


def samples_under(node: Node) -> int:
    return sum(each.samples for each in subtree(node))


def near(expected_ms: float, within_ms: float = 30) -> Any:
    return pytest.approx(expected_ms * MS, abs=within_ms * MS)
