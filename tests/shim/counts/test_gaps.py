"""What happened is recorded, or the profile marks the figure and says why."""
import re
import time

from support import compile_program, load, preload_variables, treeprof
from support.shim import started

MS = 10**6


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
