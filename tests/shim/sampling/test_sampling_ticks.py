"""Samples do not keep step with the scheduler's tick, and the perf event for that does no harm."""
import pytest

from support import TREEPROF, execute, load, treeprof
from support.overlap import require_perf_events
from support.recording import noted
from support.sampling import MS, near, sample, samples_under, sampling_program
from support.statistical import expect_between, expect_estimate, statistical

each_kind = pytest.mark.parametrize("kind", ["cpu", "adaptive"])


def ticks(kind="cpu"):
    return sampling_program("ticks.c", instrument=kind == "adaptive")


def cpu_ns(profile, name):
    return sum(node.cpu_ns for node in profile.named(name))


@each_kind
@statistical
def test_code_that_runs_only_between_ticks_gets_its_time(kind):
    require_perf_events()
    profile = sample(kind, ticks(kind), "in_step").profile
    expect_estimate(cpu_ns(profile, "between_ticks"), near(noted("between_ticks_ns") / MS, 0.2))


@each_kind
@statistical
def test_system_time_stays_with_the_code_that_called_the_kernel(kind):
    profile = sample(kind, ticks(kind), "both_modes").profile
    expect_estimate(cpu_ns(profile, "in_kernel"), near(300, 0.2))
    expect_estimate(cpu_ns(profile, "in_user_mode"), near(300, 0.2))


@pytest.mark.parametrize("scenario", ["windows", "windows_on_a_fiber"])
@statistical
def test_system_time_stays_there_across_many_stops(scenario):
    require_perf_events()
    profile = sample("cpu", sampling_program("system_time.c"), scenario).profile
    for name in ("in_kernel", "in_user_mode"):
        expect_estimate(cpu_ns(profile, name), near(noted(name) / MS, 0.2), name)


@statistical
def test_system_time_does_not_outlast_another_threads_reset():
    require_perf_events()
    profile = sample("cpu", sampling_program("system_time.c"), "reset_by_another_thread").profile
    expect_estimate(cpu_ns(profile, "worker"), near(noted("since_reset") / MS, 0.2))


@pytest.mark.parametrize("command", ["start", "reset"])
@statistical
def test_a_long_system_call_keeps_its_time_after_a_command(command):
    require_perf_events()
    profile = sample("cpu", sampling_program("system_time.c"), f"{command}_in_long_call").profile
    expect_between(cpu_ns(profile, "long_call") / noted("long_call"), 0.6, 1.2)


@statistical
def test_a_long_system_calls_time_after_a_stop_goes_nowhere():
    require_perf_events()
    profile = sample("cpu", sampling_program("system_time.c"), "stop_in_long_call").profile
    expect_between(cpu_ns(profile, "in_kernel"), 15 * MS, 45 * MS)


@statistical
def test_samples_go_on_when_an_event_has_sent_all_that_it_may():
    require_perf_events()
    execute("prlimit", "--sigpending=4096", TREEPROF, "run", "-o", "a.treeprof", "--sample", "cpu",
            ticks(), "busy")
    expect_between(samples_under(load("a.treeprof").find("main/busy")), 250, 350)


def test_few_signals_pile_up_in_a_thread_that_blocks_them():
    execute("prlimit", "--sigpending=4096", TREEPROF, "run", "--sample", "cpu", ticks(),
            "queue_of_signals")
    assert 1 <= noted("queued") <= 65


def test_no_signal_outlives_an_exec():
    assert sample("cpu", ticks(), "exec_with_signals_blocked").status == 0


@each_kind
def test_a_sandbox_gets_samples_on_the_tick_and_the_report_says_so(kind):
    choice = ("--mode" if kind == "adaptive" else "--sample", kind)
    execute(ticks(), "sandbox", TREEPROF, "run", "-o", "a.treeprof", *choice, ticks(kind), "busy")
    assert samples_under(load("a.treeprof").find("main/busy")) >= 20
    assert "only on scheduler ticks" in treeprof("report", "a.treeprof").stdout
