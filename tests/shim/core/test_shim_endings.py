"""However a program ends, its profile is there."""
import os
import random
import shutil
import signal
import struct
import time
from pathlib import Path

import pytest

from support import (SHIM, TESTS, TREEPROF, compile_program, expect_tree, load, preload_variables,
                     record, record_with_run)
from support.shim import each_build, each_mode, started

TREE = """
    main
      work
        step x1000
        end
"""
ENDINGS = {"_exit": 5, "abort": -signal.SIGABRT, "segv": -signal.SIGSEGV,
           **{str(number.value): -number for number in
              (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)}}


@each_build
@each_mode
def test_sudden_endings_under_the_preload(build, mode):
    program = compile_program("shim/core/dies.c", build=build)
    for how, status in ENDINGS.items():
        run = record(program, how, status=status, mode=mode)
        expect_tree(run.profile, TREE)
        assert not run.profile.process.complete
        assert run.stderr == ""


@pytest.mark.command
@pytest.mark.parametrize("how", ENDINGS)
def test_sudden_endings_under_run(how):
    status = ENDINGS[how] if ENDINGS[how] > 0 else 128 - ENDINGS[how]
    run = record_with_run(compile_program("shim/core/dies.c"), how, status=status)
    expect_tree(run.profile, TREE)
    assert not run.profile.process.complete


@each_build
def test_killed_while_blocked(build):
    program = compile_program("shim/core/dies.c", build=build)
    with started(program, "block", env=preload_variables(output="p.treeprof")) as child:
        child.kill()
        child.wait()
    expect_tree(load("p.treeprof"), TREE)


@pytest.mark.parametrize("mode", ["exact", "adaptive"])
@pytest.mark.parametrize("how", ["kill", "terminate", "ctrl-c"])
def test_run_keeps_the_last_wait(how, mode):
    program = compile_program("shim/core/dies.c")
    start = time.monotonic_ns()
    with started(TREEPROF, "run", "--mode", mode, "-o", "%p.treeprof", "--", program,
                 "block") as launcher:
        time.sleep(0.3)
        number = {"kill": signal.SIGKILL, "terminate": signal.SIGTERM, "ctrl-c": signal.SIGINT}[how]
        if how == "kill":
            os.kill(int(next(Path().glob("*.treeprof")).stem), number)
        elif how == "terminate":
            launcher.send_signal(number)
        else:
            os.killpg(launcher.pid, number)
        assert launcher.wait(60) == 128 + number
    profile = load(".")
    expect_tree(profile, TREE)
    assert not profile.process.complete
    assert 0.28e9 <= profile.find("main/work/end").self_wait_ns <= time.monotonic_ns() - start


@each_mode
def test_threads_stand_still_while_the_profile_is_sealed(mode):
    slow_sealer = Path("treeprof")
    slow_sealer.write_text(f'#!/bin/sh\n/bin/sleep 2\nexec "{TREEPROF}" "$@"\n')
    slow_sealer.chmod(0o700)
    shim = Path(shutil.copy(SHIM, ".")).resolve()
    run = record(compile_program("shim/core/outlives_main.c"), mode=mode, env={"LD_PRELOAD": shim})
    assert run.profile.calls("bystander") == 1 and run.profile.process.complete


@each_mode
def test_the_rest_of_the_exit_can_still_cancel_a_thread(mode):
    library = compile_program("shim/core/joins_last.c", shared=True, instrument=False)
    program = compile_program(TESTS / "shim/cases/basic.c", flags=["-Wl,--no-as-needed", library])
    assert record(program, mode=mode, timeout=30).stdout.endswith("joined\n")


@pytest.mark.slow
def test_200_kills_at_random_moments():
    program = compile_program("shim/core/killed.c")
    moments = random.Random(4)
    calls_seen = 0
    for attempt in range(200):
        Path("counts").write_bytes(bytes(48))
        variables = preload_variables(output="p.treeprof", mode=("exact", "count")[attempt % 2])
        with started(program, "counts", env=variables) as child:
            time.sleep(moments.random() ** 2 * 0.02)
            child.kill()
            child.wait()
        profile = load("p.treeprof")
        counts = struct.iter_unpack("2q", Path("counts").read_bytes())
        for root, own_counts in zip(("first", "second", "third"), counts):
            threads = [thread for thread in profile.threads if thread.named(root)]
            for name, own in zip(("outer", "inner"), own_counts):
                assert 0 <= sum(thread.calls(name) for thread in threads) - own <= 1, attempt
                calls_seen += own
        os.remove("p.treeprof")
    assert calls_seen > 100_000
