"""--sample cpu, alloc and custom, and the samples of adaptive mode."""
import re

import pytest

from support import BUILD, Build, compile_program, execute, load, record, treeprof
from support.overlap import overlap, perf_self_samples, self_cpu_ns
from support.real import DUKTAPE
from support.sampling import (MS, each_frame_layout, near, sample, samples_under,
                              sampling_program, subtree)
from support.shim import warnings
from support.recording import noted
from support.statistical import expect_between, expect_estimate, statistical

each_instrumentation = pytest.mark.parametrize("instrument", [False, True],
                                               ids=["plain", "instrumented"])


def work(build=Build(), instrument=False):
    return sampling_program("work.c", build, instrument)


@each_frame_layout
@statistical
def test_time_goes_to_the_right_paths_of_an_uninstrumented_program(build):
    run = sample("cpu", work(build), "phases")
    assert run.stderr == ""
    assert run.profile.process.sample == "cpu"
    heavy = run.profile.find("main/phases/heavy")
    assert (heavy.kind, heavy.estimated, heavy.wait_ns) == ("sampled", True, 0)
    expect_estimate(heavy.cpu_ns, near(300))
    expect_estimate(run.profile.find("main/phases/light").cpu_ns, near(100))
    assert sum(node.cpu_ns for node in run.profile.named("[truncated]")) < 20 * MS


@statistical
def test_a_longer_interval_gives_fewer_samples_of_the_same_time():
    profile = sample("cpu", work(), "phases", options=("--interval", "40ms")).profile
    assert 8 <= sum(node.samples for node in profile.nodes) <= 12
    expect_estimate(profile.find("main/phases").cpu_ns, near(400, 0.075))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@statistical
def test_inlined_frames_and_source_lines(compiler):
    run = sample("cpu", work(Build(compiler)), "lines")
    expect_between(run.profile.find("main/lines/inlined").self_cpu_ns, least=160 * MS)
    source = treeprof("report", "--source", "work.c", run.file, env={"COLUMNS": 200}).stdout
    [hot] = [line for line in source.splitlines() if "i < 1000; i++) { value" in line]
    expect_between(float(re.search(r"([\d.]+)%", hot)[1]), 80, 100)


@each_frame_layout
@pytest.mark.parametrize("kind", ["cpu", "adaptive"])
@statistical
def test_a_library_hangs_below_its_instrumented_caller(kind, build):
    profile = sample(kind, work(build, instrument=True), "library").profile
    squeeze = profile.find("main/library/squeeze")
    assert (squeeze.kind, squeeze.calls, squeeze.calls_exact) == ("function", 40, True)
    deflate = squeeze.find("compress2/deflate")
    assert (deflate.kind, deflate.estimated) == ("sampled", True)
    assert "libz" in deflate.module
    expect_between(deflate.cpu_ns / squeeze.cpu_ns, least=0.7)
    assert len(profile.named("squeeze")) == 1
    expect_estimate(profile.find("main").cpu_ns, near(noted("cpu_ns") / MS))
    # zlib's static functions have no symbols, but each is still one node.
    assert len([node for node in subtree(deflate) if node.samples]) < 20


@each_instrumentation
@statistical
def test_samples_hang_below_a_span(instrument):
    profile = sample("cpu", work(instrument=instrument), "span").profile
    [span] = profile.named("packing")
    expect_between(span.find("squeeze/compress2").cpu_ns / span.cpu_ns, least=0.7)


@statistical
def test_equally_busy_threads_get_equal_shares():
    profile = sample("cpu", work(), "equal_threads").profile
    for path in ("main/equal_threads", "worker", "deaf_worker", "standard_worker"):
        expect_estimate(profile.find(f"{path}/heavy").cpu_ns, near(300))


@statistical
def test_threads_shorter_than_a_tick_get_their_time():
    profile = sample("cpu", work(), "short_threads").profile
    expect_estimate(sum(node.cpu_ns for node in profile.roots), near(noted("cpu_ns") / MS, 0.25))
    expect_between(sum(node.cpu_ns for node in profile.named("brief")), least=600 * MS)


@statistical
def test_a_forked_child_has_only_its_own_samples():
    run = sample("cpu", work(), "forks")
    parent, child = sorted(run.profile.processes, key=lambda process: bool(process.named("heavy")))
    assert not parent.named("heavy")
    expect_estimate(parent.find("main/forks/light").cpu_ns, near(100))
    assert not child.named("light")
    expect_estimate(child.find("main/forks/heavy").cpu_ns, near(300))


@each_instrumentation
@statistical
def test_reset_stop_start_and_snapshot(instrument):
    profile = sample("cpu", work(instrument=instrument), "controlled").profile
    snapshot = load("snapshot.treeprof")
    for each, names in ((snapshot, ["light"]), (profile, ["light", "after"])):
        recorded = sum(node.cpu_ns for name in names for node in each.named(name))
        expect_estimate(recorded, near(100 * len(names), 0.03), "their sum")
        for name in ("before", "light", "stopped", "after"):
            if name in names:
                expect_estimate(sum(node.cpu_ns for node in each.named(name)), near(100), name)
            else:
                assert not any(samples_under(node) or node.cpu_ns for node in each.named(name))


@statistical
def test_a_stack_past_the_depth_limit_is_marked():
    profile = sample("cpu", work(), "deep", options=("--max-depth", 50)).profile
    expect_estimate(profile.find("[truncated]").cpu_ns, near(100))
    assert max(node.depth for node in profile.named("light")) <= 51
    assert profile.process.dropped["truncated_stacks"] >= 10


@each_instrumentation
@statistical
def test_a_coroutine_has_its_own_whole_stack(instrument):
    profile = sample("cpu", work(instrument=instrument), "coroutine").profile
    expect_estimate(profile.find("coroutine_body/light").cpu_ns, near(100))


@statistical
def test_a_realigned_frame_is_unwound():
    profile = sample("cpu", work(), "realigned").profile
    expect_estimate(profile.find("main/realigned/realigned_frame/light").cpu_ns, near(100))


@each_instrumentation
@statistical
def test_code_without_unwind_data_gives_a_truncated_stack(instrument):
    bare = compile_program("shim/sampling/bare.c", instrument=False,
                           flags=["-c", "-fno-asynchronous-unwind-tables", "-mno-red-zone"])
    program = compile_program("shim/sampling/calls_bare.c", instrument=instrument, flags=[bare])
    profile = sample("cpu", program).profile
    leaf = profile.find("main/[truncated]/bare" if instrument else "[truncated]/bare")
    expect_estimate(leaf.cpu_ns, near(100))
    assert profile.process.dropped["truncated_stacks"] >= leaf.samples


@each_instrumentation
def test_custom_samples(instrument):
    profile = sample("custom", work(instrument=instrument), "events").profile
    often, seldom = profile.find("main/events/often"), profile.find("main/events/seldom")
    assert (often.samples, seldom.samples) == (3000, 1000)
    assert often.wall_ns is None


@each_instrumentation
@pytest.mark.parametrize("interval", [1, 10])
def test_allocation_samples(instrument, interval):
    profile = sample("alloc", work(instrument=instrument), "events",
                     options=("--interval", interval)).profile
    for name, count, size in (("often", 3000, 100), ("seldom", 1000, 1000)):
        node = profile.find(f"main/events/{name}")
        assert samples_under(node) == count // interval
        assert node.metrics == {"alloc_count": count, "alloc_bytes": count * size}


@statistical
def test_samples_inside_the_hooks_are_overhead():
    profile = sample("cpu", work(instrument=True), "empty_calls").profile
    overhead = sum(node.overhead_ns for node in profile.nodes)
    expect_between(overhead / sum(node.cpu_ns for node in profile.roots), least=0.3)
    expect_between(profile.process.dropped.get("samples", 0), most=2)
    assert not [node for node in profile.nodes if "libtreeprof" in (node.module or "")]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@statistical
def test_adaptive_mode_gives_a_retired_function_its_time_under_each_caller(compiler):
    profile = sample("adaptive", work(Build(compiler), instrument=True), "tiny_calls").profile
    for caller, ms in (("first_caller", 300), ("second_caller", 150)):
        loop = profile.find(f"main/tiny_calls/{caller}/call_tiny")
        tiny = loop.find("tiny")
        expect_estimate(loop.cpu_ns, near(ms))
        assert (tiny.kind, tiny.calls_exact, tiny.estimated) == ("function", False, True)
        expect_between(tiny.self_cpu_ns / loop.cpu_ns, least=0.6)


@statistical
def test_a_plain_preload_samples_what_it_can_and_warns_once():
    run = record(work(), "phases", sample="cpu")
    assert not warnings(run)
    expect_estimate(run.profile.find("main/phases/heavy").cpu_ns, near(300))
    run = record(work(), "equal_threads", sample="cpu")
    [warning] = warnings(run)
    assert "libtreeprof-sample.so" in warning
    run = record(work(instrument=True), "equal_threads", sample="cpu")
    assert not warnings(run)
    expect_estimate(run.profile.find("worker/heavy").cpu_ns, near(300))


def test_the_wrappers_do_no_harm_without_the_shim():
    execute(work(), "equal_threads", env={"LD_PRELOAD": BUILD / "libtreeprof-sample.so"})


@pytest.mark.slow
@statistical
def test_self_time_by_function_agrees_with_perf():
    program = DUKTAPE.compile(instrument=False)
    rounds = DUKTAPE.rounds(seconds=8)
    ours = self_cpu_ns(sample("cpu", program, rounds).profile, program)
    expect_between(overlap(ours, perf_self_samples(program, rounds // 4)), least=0.85)
