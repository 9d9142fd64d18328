"""What happened is recorded, or the profile marks the figure and says why."""
import os
import re
import time

import pytest

from support import compile_program, load, missing, preload_variables, treeprof
from support.sampling import MS, sample
from support.shim import started


def test_the_threads_of_a_snapshot_cover_the_same_time():
    program = compile_program("shim/counts/waiting_threads.c")
    with started(program, env=preload_variables(output="live.treeprof")) as child:
        treeprof("ctl", child.pid, "reset")
        time.sleep(0.05)
        treeprof("ctl", child.pid, "snapshot", "snapshot.treeprof")
    process = load("snapshot.treeprof").process
    covered = [root.wall_ns for root in process.roots]
    admitted = re.search(r"up to (\d+) ms more", " ".join(process.warnings))
    assert len(covered) == 4 and min(covered) >= 50 * MS
    assert max(covered) - min(covered) <= (int(admitted[1]) if admitted else 10) * MS


@pytest.mark.parametrize("step", ["setuid", "chroot", "no-descriptors"])
@pytest.mark.parametrize("new_thread", [False, True], ids=["old-thread", "new-thread"])
def test_waits_are_sampled_after_the_files_in_proc_are_closed(step, new_thread):
    if os.geteuid() != 0:
        missing("root")
    program = compile_program("shim/counts/loses_rights.c", instrument=False)
    run = sample("wall", program, step, "thread" if new_thread else "none")
    assert run.profile.find("main/in_old_thread").wait_ns > 150 * MS
    assert ("some waits are shown as [truncated]" in run.stderr) == new_thread
    if new_thread:
        assert sum(node.wait_ns for node in run.profile.find_all("[truncated]")) > 150 * MS
        assert any("syscall can't be read" in line for line in run.profile.process.warnings)
