"""--sample wall: blocked and preempted threads too."""
import pytest

from support import Build, compile_program, record
from support.recording import noted
from support.sampling import MS, each_frame_layout, near, sample, sampling_program
from support.shim import warnings
from support.statistical import expect_between, expect_estimate, statistical

PATHS = ["main/mixed/spinning", "main/mixed/sleeping", "main/mixed/holding", "contender/contending",
         "main/mixed/competing", "rival/rivalling"]


def waits(build=Build(), instrument=False):
    return sampling_program("waits.c", build, instrument)


def assert_each_amount(profile):
    tolerance = 0.05 * profile.find("main").wall_ns
    for path in PATHS:
        node = profile.find(path)
        wall, cpu = noted(f"{node.name}_wall"), noted(f"{node.name}_cpu")
        expect_estimate(node.cpu_ns, pytest.approx(cpu, abs=tolerance), path)
        expect_estimate(node.wait_ns, pytest.approx(wall - cpu, abs=tolerance), path)


@each_frame_layout
@statistical
def test_spinning_sleeping_contention_and_competition(build):
    run = sample("wall", waits(build), "mixed")
    assert run.stderr == ""
    assert_each_amount(run.profile)
    assert len(run.profile.threads) == 3


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@statistical
def test_the_same_below_instrumented_functions_under_a_plain_preload(level):
    run = record(waits(Build("gcc", level), instrument=True), "mixed", sample="wall")
    assert not warnings(run)
    assert_each_amount(run.profile)
    contending = run.profile.find("contender/contending")
    assert contending.calls == 1
    expect_between(max(child.wait_ns for child in contending.children
                       if "mutex_lock" in child.name), least=300 * MS)


@statistical
def test_a_thread_that_never_wakes_is_there_after_a_kill():
    profile = sample("wall", waits(), "killed", status=137).profile
    expect_estimate(profile.find("forever").wait_ns, near(noted("until_killed_wall") / MS))


@statistical
def test_reset_and_stop_apply_to_a_thread_that_stays_blocked():
    profile = sample("wall", waits(), "controlled").profile
    recorded_ms = (noted("first_wall") + noted("second_wall")) / MS
    expect_estimate(profile.find("forever").wait_ns, near(recorded_ms))
    expect_estimate(profile.find("main/controlled/second").wait_ns, near(noted("second_wall") / MS))
    left_out = profile.named("before") + profile.named("stopped")
    expect_between(sum(node.wall_ns for node in left_out), most=50 * MS)


def test_the_process_ends_with_its_last_thread():
    run = sample("wall", waits(), "main_leaves", timeout=30)
    assert run.stdout == "flushed by the last thread"
    assert run.profile.process.complete
    assert run.profile.find("survivor").wait_ns > 150 * MS


@statistical
def test_a_forked_child_is_watched_too():
    profile = sample("wall", waits(), "forks").profile
    expect_estimate(profile.find("main/forks/sleeping").wait_ns, near(noted("sleeping_wall") / MS))


@statistical
def test_no_code_is_read_while_a_library_is_being_unloaded():
    library = compile_program("shim/sampling/unreadable_plugin.c", shared=True, instrument=False,
                              flags=["-Wl,-z,now"])
    program = compile_program("shim/sampling/unloads.c", instrument=False, flags=["-rdynamic"])
    profile = sample("wall", program, library).profile
    expect_between(sum(node.wait_ns for node in profile.named("[truncated]")), 150 * MS, 300 * MS)
    expect_between(profile.find("sleeper").wait_ns, 300 * MS, 500 * MS)
