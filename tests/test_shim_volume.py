"""Memory stays bounded, and counts stay exact, however many paths, tags or threads there are."""
import pytest

from support import compile_program, execute, noted, record
from support.shim import assert_calls, assert_no_repairs, each_build, each_mode

MEGABYTE = 1 << 20


def memory_added(program, *arguments, **settings):
    """The run, and how much more resident memory it had at its peak than one without the shim."""
    execute(program, *arguments)
    plain = noted("peak_bytes")
    run = record(program, *arguments, timeout=600, **settings)
    return run, noted("peak_bytes") - plain


@each_build
@each_mode
def test_random_recursion_stays_under_the_memory_limit(build, mode):
    run, added = memory_added(compile_program("shim/wanders.c", build=build), 30_000, mode=mode,
                              max_memory="2M")
    assert added < 3 * MEGABYTE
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
    run, added = memory_added(compile_program("shim/many_tags.c", build=build), mode=mode,
                              max_memory="2M")
    assert added < 3 * MEGABYTE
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
    run, added = memory_added(compile_program("shim/many_threads.c"), 10_000, 10, mode=mode)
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
    run, added = memory_added(compile_program("shim/many_threads.c", build=build), 2, 1000,
                              mode=mode)
    assert added < 64 * MEGABYTE
    check_threads(run.profile, 2000)


@each_build
@each_mode
@pytest.mark.parametrize("how", ["ended", "abandoned", "jumping", "unseen"])
def test_many_coroutines_and_other_stack_switchers(build, mode, how):
    run, added = memory_added(compile_program("shim/many_coroutines.c", build=build), 20_000, how,
                              mode=mode)
    assert added < 16 * MEGABYTE
    assert len(run.profile.nodes) < 5000
    assert_calls(run.profile, "leaf", 20_000)
    assert run.profile.calls("after") == 1
    if how in ("ended", "abandoned"):
        assert run.profile.find("main/after")
