"""What the tests of the shim share."""
import subprocess
from contextlib import contextmanager
from typing import Iterator

import pytest

from .compiler import BUILDS
from .process import Argument, Result, Variables, environment
from .profile import Profile

each_build = pytest.mark.parametrize("build", BUILDS, ids=str)
each_mode = pytest.mark.parametrize("mode", ["exact", "count", "adaptive"])

BASIC_TREE = """
    main
      branch x3
        leaf x6
      leaf
"""


def warnings(result: Result) -> list[str]:
    return [line for line in result.stderr.splitlines() if line.startswith("treeprof:")]


def assert_no_repairs(profile: Profile) -> None:
    for process in profile.processes:
        assert not process.dropped.get("repaired_frames"), process.dropped
        assert not process.dropped.get("unmatched_exits"), process.dropped


def assert_calls(profile: Profile, name: str, calls: int) -> None:
    """Exact, or a lower bound if adaptive mode retired the function and says so."""
    if all(node.calls_exact for node in profile.named(name)):
        assert profile.calls(name) == calls
    else:
        assert profile.process.mode == "adaptive" and 0 < profile.calls(name) <= calls


@contextmanager
def started(*command: Argument, env: Variables | None = None) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a program in its own process group, and waits for its first line."""
    with subprocess.Popen([str(word) for word in command], env=environment(env),
                          stdout=subprocess.PIPE, start_new_session=True) as child:
        try:
            assert child.stdout and child.stdout.readline()
            yield child
        finally:
            child.kill()
