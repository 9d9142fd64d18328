"""In gVisor's sandbox, with no network: its vDSO, its coarse CPU clock, and no MADV_WIPEONFORK."""
import functools
from pathlib import Path

import pytest

from support import (compile_program, execute, expect_tree, missing, preload_variables, record,
                     require_tool, treeprof)
from support.case import CASES
from support.compiler import Build
from support.recording import Recording
from support.sampling import MS
from support.statistical import expect_between, statistical


def sandbox():
    return (require_tool("runsc"), f"--root={Path.cwd()}/runsc", "--network=none",
            "--ignore-cgroups", "do", "-force-overlay=false", f"-cwd={Path.cwd()}")


@functools.cache
def can_sandbox():
    return execute(*sandbox(), "true", status=None).status == 0


@pytest.fixture(autouse=True)
def permission():
    if not can_sandbox():
        missing("permission to run runsc")


def record_in_sandbox(*command, status=0, **settings):
    folder = Path.cwd()
    variables = preload_variables(output=folder / "%e.%p.treeprof", **settings)
    result = execute(*sandbox(), "env", *(f"{name}={value}" for name, value in variables.items()),
                     *command, status=status, timeout=60)
    return Recording(**vars(result), folder=folder)


@pytest.mark.parametrize("mode", ["exact", "count"])
@pytest.mark.parametrize("name", ["basic", "longjmp_family"])
def test_case(name, mode):
    [case] = [case for case in CASES if str(case) == name]
    case.check(Build(), mode, execute, record_in_sandbox)


@pytest.mark.parametrize("mode", ["exact", "count"])
def test_a_child_of_the_bare_system_call_has_its_own_profile(mode):
    run = record_in_sandbox(compile_program("system/platforms/bare_fork.c"), mode=mode)
    expect_tree(run.profile, """
        main
          in_parent
        --- process
        main x0
          in_child
        --- process
        main x0
          in_grandchild
    """)


@pytest.mark.parametrize("mode", ["exact", "adaptive"])
@statistical
def test_computing_is_not_shown_as_wait_and_the_split_is_marked(mode):
    run = record_in_sandbox(compile_program("system/platforms/short_calls.c"), mode=mode)
    compute, block = run.profile.find("main/compute"), run.profile.find("main/block")
    assert compute.estimated and block.estimated
    assert run.profile.process.peak_rss_bytes is None
    assert "steps of 10 ms" in treeprof("report", run.file).stdout
    expect_between(compute.wait_ns / compute.wall_ns, most=0.5)
    expect_between(block.wait_ns, least=150 * MS)


def test_a_fine_clock_is_not_taken_for_a_coarse_one():
    profile = record(compile_program("shim/cases/basic.c")).profile
    assert not profile.process.warnings and not any(node.estimated for node in profile.nodes)


def test_samples_come_with_a_warning():
    run = record_in_sandbox(compile_program("shim/cases/basic.c"), sample="cpu")
    assert run.stderr.count("EINTR") == 1
