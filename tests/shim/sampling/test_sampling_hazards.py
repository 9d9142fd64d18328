"""Programs that samplers break: each runs as it does alone, and is still sampled."""
import pytest

from support import compile_program, execute, record
from support.sampling import MS, sample, samples_under, sampling_program, subtree

each_kind = pytest.mark.parametrize("kind", ["cpu", "wall", "adaptive"])
SCENARIOS = ["blocking_calls", "execs", "resets_signals", "own_timers", "waits_for_any_signal",
             "reuses_descriptors", "small_thread_stack", "cancels"]


def assert_busy_was_sampled(profile):
    [busy] = [node for node in profile.named("busy") if node.cpu_ns]
    assert busy.cpu_ns > 60 * MS and samples_under(busy) >= 5


@pytest.mark.parametrize("kind", ["cpu", "wall"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_under_run(kind, scenario):
    run = sample(kind, sampling_program("hazards.c"), scenario)
    if scenario == "execs":  # Its last image runs without the shim.
        [message] = run.stderr.splitlines()
        assert "hazards was started with an environment whose LD_PRELOAD lacks" in message
    else:
        assert run.stderr == ""
    assert_busy_was_sampled(run.profile)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_under_a_plain_preload(scenario):
    run = record(sampling_program("hazards.c", instrument=True), scenario, mode="adaptive")
    assert run.stderr == ""
    assert_busy_was_sampled(run.profile)


def test_a_sample_inside_fork_has_its_whole_stack():
    run = sample("cpu", sampling_program("hazards.c"), "forks")
    assert_busy_was_sampled(run.profile)
    assert not [node for marker in run.profile.named("[truncated]") for node in subtree(marker)
                if "fork" in node.name.lower()]


def test_busy_threads_are_still_cancelled():
    run = sample("cpu", sampling_program("hazards.c"), "cancels_busy_threads")
    assert_busy_was_sampled(run.profile)


@each_kind
def test_a_handler_on_a_small_signal_stack(kind):
    program = sampling_program("hazards.c", instrument=kind == "adaptive")
    execute(program, "small_signal_stack")
    profile = sample(kind, program, "small_signal_stack").profile
    assert_busy_was_sampled(profile)
    path = profile.named("busy")[0].path
    assert path[:2] + path[-2:] == ["main", "small_signal_stack", "handler", "busy"]


@pytest.mark.parametrize("kind", ["cpu", "wall", "adaptive", "alloc"])
def test_threads_that_loop_on_dlopen_malloc_backtrace_and_throw(kind):
    plugin = compile_program("shim/sampling/bare.c", shared=True, instrument=False)
    program = sampling_program("churn.cpp", instrument=kind == "adaptive")
    profile = sample(kind, program, plugin, timeout=60).profile
    for action in ("loading", "allocating", "throwing"):
        assert profile.find_all(f"repeat/{action}")
    if kind != "alloc":
        for action in ("loading", "tracing", "throwing"):
            assert profile.find(f"repeat/{action}").cpu_ns > 100 * MS
