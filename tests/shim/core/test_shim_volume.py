"""Memory stays bounded, and counts stay exact, however many paths, tags or threads there are."""
import pytest

from support import compile_program, execute, noted, record
from support.shim import assert_calls, assert_no_repairs, each_build, each_mode

MEGABYTE = 1 << 20
SLACK = MEGABYTE // 2  # The kernel counts resident pages in batches, and maps code in runs.


def memory_added(program, rounds, *arguments, **settings):
    """The run, and how much higher its resident memory peaked than that of a single round."""
    record(program, 1, *arguments, **settings)
    at_first = noted("peak_bytes")
    run = record(program, rounds, *arguments, timeout=600, **settings)
    return run, noted("peak_bytes") - at_first


@each_build
@each_mode
def test_random_recursion_stays_under_the_memory_limit(build, mode):
    run, added = memory_added(compile_program("shim/core/wanders.c", build=build), 30_000,
                              mode=mode, max_memory="2M")
    assert added < 2 * MEGABYTE + SLACK
    for name, calls in zip(("left", "right"), run.stdout.split()):
        assert_calls(run.profile, name, int(calls))
    assert_no_repairs(run.profile)
    [slow] = run.profile.named("slow")
    if mode != "adaptive":
        assert slow.path == ["[overflow]", "slow"]
        assert run.profile.process.dropped["overflow_calls"] == sum(
            node.calls for node in slow.parent.children)
    if mode != "count":
        assert slow.self_wait_ns >= 29e6


@each_build
@each_mode
def test_a_million_tags(build, mode):
    run, added = memory_added(compile_program("shim/core/many_tags.c", build=build), 500_000,
                              mode=mode, max_memory="2M")
    assert added < 2 * MEGABYTE + SLACK
    assert_calls(run.profile, "leaf", 500_000)
    for span in ("by number", "by text"):
        assert sum(node.calls for node in run.profile.nodes if node.name == span) == 500_000


def check_threads(profile, count):
    assert_calls(profile, "worker", count)
    assert_calls(profile, "leaf", 2 * count)
    assert {tuple(node.path) for node in profile.nodes if node.kind == "function"} == {
        ("main",), ("worker",), ("worker", "leaf")}


@pytest.mark.slow
@each_mode
def test_100000_short_threads_merge_by_name(mode):
    run, added = memory_added(compile_program("shim/core/many_threads.c"), 10_000, 10, mode=mode)
    assert added < 16 * MEGABYTE
    check_threads(run.profile, 100_000)
    assert 1000 <= len(run.profile.threads) <= 1020
    if mode != "adaptive":
        for name in ("even", "odd"):
            assert sum(thread.merged for thread in run.profile.threads
                       if thread.name == name) == 50_000


@each_build
@each_mode
def test_1000_threads_at_once(build, mode):
    program = compile_program("shim/core/many_threads.c", build=build)
    execute(program, 2, 1000)
    plain = noted("peak_bytes")
    run = record(program, 2, 1000, mode=mode)
    assert noted("peak_bytes") - plain < 64 * MEGABYTE
    check_threads(run.profile, 2000)


@each_build
@each_mode
@pytest.mark.parametrize("how", ["ended", "abandoned", "jumping", "unseen"])
def test_many_coroutines_and_other_stack_switchers(build, mode, how):
    run, added = memory_added(compile_program("shim/core/many_coroutines.c", build=build), 20_000,
                              how, mode=mode)
    assert added < 16 * MEGABYTE
    assert len(run.profile.nodes) < 5000
    assert_calls(run.profile, "leaf", 20_000)
    assert run.profile.calls("after") == 1
    if how in ("ended", "abandoned"):
        assert run.profile.find("main/after")
