"""treeprof ctl against a running program, and treeprof top in tmux."""
import os
import subprocess
from pathlib import Path

import pytest

from support import TREEPROF, compile_program, environment, load, preload_variables, treeprof
from support.containers import container, innermost_child, paused
from support.synthetic import CALLS_INEXACT, ESTIMATED, Node, write
from support.terminal import private_terminal

pytestmark = pytest.mark.command
MS = 10**6


class Server:
    def __init__(self, **settings):
        self.process = subprocess.Popen(
            [compile_program("report/server.c")], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            env=environment(preload_variables(output="live.treeprof", **settings)), text=True)
        self.pid = self.process.pid
        self.process.stdout.readline()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)

    def ask(self, line):
        self.send(line)
        assert self.process.stdout.readline() == "ready\n"

    def snapshot(self, name="snapshot.treeprof"):
        treeprof("ctl", self.pid, "snapshot", name)
        return load(name)


@pytest.fixture(name="terminal")
def terminal_fixture():
    with private_terminal() as terminal:
        yield terminal


@pytest.fixture(name="sample")
def sample_profile():
    return write(Path("sample.treeprof"), Node("main", MS, children=[
        Node("parse", 600 * MS, calls=2, children=[Node("copy", 100 * MS, calls=70)]),
        Node("await", 290 * MS, wait=290 * MS, calls=5),
        Node("cold", MS, calls=9, children=[
            Node("copy", 7 * MS, calls=30, children=[Node("needle\x1b[2Jé", MS, line=42)])])]))


def test_ctl_starts_stops_resets_and_snapshots():
    with Server(paused=1) as server:
        server.ask("get 100")
        treeprof("ctl", server.pid, "start")
        server.ask("get 3")
        treeprof("ctl", server.pid, " Stop")
        server.ask("get 100")
        first = server.snapshot()
        assert first.find("main/serve/get").calls == 3 and not first.process.complete
        treeprof("ctl", server.pid, "reset")
        assert server.snapshot().calls("get") == 0  # The blocked thread has yet to see the reset.
        treeprof("ctl", server.pid, "start")
        server.ask("put 2")
    assert [load("live.treeprof").calls(name) for name in ("get", "put")] == [0, 2]


def test_snapshots_subtract():
    with Server() as server:
        server.ask("get 10")
        server.snapshot("early.treeprof")
        server.ask("get 4")
        server.snapshot("late.treeprof")
        server.ask("get 1")
    for later, calls in ("late.treeprof", 4), ("live.treeprof", 5):
        treeprof("diff", "--subtract", "-o", "interval.treeprof", "early.treeprof", later)
        assert load("interval.treeprof").find("main/serve/get").calls == calls
    assert load("early.treeprof", "interval.treeprof").calls("get") == 15
    Path("folder").mkdir()
    Path("folder/early.treeprof").hardlink_to("early.treeprof")
    treeprof("diff", "--subtract", "-o", "folder/interval.treeprof", "folder", "late.treeprof")
    assert load("folder/interval.treeprof").calls("get") == 4
    assert "one process" in treeprof("diff", "--subtract", "folder", ".", status=2).stderr
    assert load(".").calls("get") == 15  # The interval lies within the final profile.


def test_the_launchers_pid_stands_for_its_program():
    with subprocess.Popen([TREEPROF, "run", "-q", compile_program("report/server.c")], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          env=environment()) as launcher:
        launcher.stdout.readline()
        treeprof("ctl", launcher.pid, "snapshot", "now.treeprof")
    assert load("now.treeprof").calls("main") == 1


def test_ctl_refuses_bad_input_and_the_program_runs_on():
    with Server() as server:
        pid = server.pid
        for arguments, cause in [
                ([], "needs a PID"), (["12x", "stop"], "12x"),
                ([2**32 + pid, "stop"], "process ID"),
                ([pid, "halt"], "halt"), ([pid, "snapshot"], "file"), ([pid, "stop", "x"], "'x'"),
                ([os.getpid(), "stop"], str(os.getpid())),
                ([pid, "snapshot", "live.treeprof"], "still writing"),
                ([pid, "snapshot", "/dev/null/below"], "/dev/null/below")]:
            message = treeprof("ctl", *arguments, status=2).stderr
            assert cause in message and len(message.splitlines()) == 1
        server.ask("get 2")
    assert load("live.treeprof").calls("get") == 2


def test_top_opens_hot_paths_and_folds(terminal, sample):
    terminal.start(sample)
    terminal.expect(r"1\.00 s +100\.0% .* - main\n.*- parse\n.* 70 +copy\n.*await\n.*\+ cold\n")
    terminal.press("End", "Right")
    terminal.expect(r"- cold\n.* 30 +\+ copy\n")
    terminal.press("Down", "Left", "Left")
    terminal.expect(r"\+ cold\n")
    terminal.press("Home", "E")
    terminal.expect(r"\+ main", absent="parse")
    terminal.press("e")
    terminal.expect(r"needle\\x1b\[2Jé")
    terminal.quit()


def test_top_marks_every_figure_that_is_not_exact(terminal):
    terminal.start(write(Path("marks.treeprof"), Node("main", MS, children=[
        Node("hot", 2 * MS, calls=1024, flags=CALLS_INEXACT | ESTIMATED),
        Node("inflate", MS, calls=0, kind="sampled", flags=ESTIMATED)])))
    terminal.expect(r"~2\.00 ms +~0 ns +>=1,024 +hot\n.*~1\.00 ms +~0 ns +inflate\n")
    terminal.press("m", "m", "m")
    terminal.expect(r">=1,025 +100\.0% +1 .* main\n +>=1,024 +99\.9% +>=1,024 ")
    terminal.quit()


def test_top_sorts_and_switches_metric(terminal, sample):
    terminal.start()
    terminal.expect("tree by total")
    terminal.press("m", "m")
    terminal.expect(r"(?s)wait 290 ms.*await.*parse")
    terminal.press("Tab", "s", "s")
    terminal.expect(r"(?s)functions by calls.* 100  copy\n.* 9  cold\n.* 5  await\n.* 2  parse\n")
    terminal.press("i")
    terminal.expect("Only a running program")
    terminal.press("?")
    terminal.expect("next metric")
    terminal.press("x")
    terminal.quit()


def test_top_searches_inside_closed_nodes_and_steps_to_callers(terminal, sample):
    terminal.start(sample)
    terminal.expect("main")
    terminal.press("/", "nothing", "Enter")
    terminal.expect("No name contains 'nothing'")
    terminal.press("/", "NEEDLq", "BSpace", "Enter")
    terminal.expect(r"(?s)- cold.*app\.c:42: needle")
    terminal.press("Up", "c")
    terminal.expect(r"70  caller  parse\n.*30  caller  cold\n.*100  > copy\n.*callee  needle")
    terminal.press("Home", "Enter")
    terminal.expect(r"caller  main\n.*> parse\n.*callee  copy")
    terminal.press("BSpace", "BSpace")
    terminal.expect(r"(?s)tree by total.*app\.c:1: copy")
    terminal.quit()


def test_top_survives_tiny_screens_and_deep_trees(terminal):
    root = Node("bottom", MS)
    for depth in range(5000):
        root = Node(f"level{depth}", children=[root])
    terminal.start(write(Path("deep.treeprof"), root))
    terminal.expect("level4999")
    terminal.tmux("resize-window", "-x", 2, "-y", 2)
    terminal.press("End")
    terminal.tmux("resize-window", "-x", 80, "-y", 20)
    terminal.expect(r" 1 +bottom\n")
    terminal.quit()


def test_top_follows_a_program_to_its_end(terminal):
    with Server() as server:
        server.ask("put 5")
        terminal.start("--refresh", 100, server.pid)
        terminal.expect("running")
        terminal.press("Tab")
        terminal.expect(r" 5  put\n")
        server.ask("put 2")
        terminal.expect(r" 7  put\n")
        server.send("poll")
        terminal.press("i")
        terminal.expect(r"(?s)\| last .*  get\n", absent="  put\n")
        terminal.press("i")
        treeprof("ctl", server.pid, "reset")
        terminal.expect("totals", absent="  put\n")
        server.send("put 3")
    terminal.expect(r"(?s)ended.* 3  put\n")
    terminal.quit()


def test_top_follows_a_program_in_a_container_to_its_end(terminal):
    with paused(*container(compile_program("cli/files/obeys.c")), TREEPROF, "run", "-q", "/app",
                "steps", 5, "pause", "-", "steps", 2) as box:
        terminal.start("--refresh", 100, innermost_child(box.pid))
        terminal.expect("running")
        terminal.press("Tab")
        terminal.expect(r" 5  step\n")
    terminal.expect(r"(?s)ended.* 7  step\n")
    terminal.quit()


def test_top_says_what_it_lacks(terminal, sample):
    assert "needs a terminal" in treeprof("top", sample, status=2).stderr
    assert "nowhere" in treeprof("top", "nowhere", status=2).stderr
    assert "wall" in treeprof("top", "--metric=x", sample, status=2).stderr
    assert "--refresh" in treeprof("top", "--refresh=0", sample, status=2).stderr
    terminal.start(sample, before="TERM=dumb")
    terminal.expect(r"(?s)'dumb'.*status 2")
