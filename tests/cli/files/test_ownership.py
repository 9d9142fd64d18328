"""Whose file it is: runs that meet at one name, containers, and other roots and users."""
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support import (SHIM, TREEPROF, compile_program, environment, execute, load, missing,
                     preload_variables, record, require_tool, treeprof)
from support.containers import container, innermost_child, namespaces, paused
from support.synthetic import Node, write

pytestmark = pytest.mark.command
MS = 10**6
RUN = (TREEPROF, "run", "-q", "-o", "x.treeprof")


@pytest.fixture(name="app")
def obedient_program():
    return compile_program("cli/files/obeys.c")


def names_here(folder="."):
    return sorted(path.name for path in Path(folder).iterdir() if path.is_file())


def steps_in(*paths):
    return [load(path).calls("step") for path in paths]


def preloaded(**settings):
    return ["env", *(f"{name}={value}" for name, value in preload_variables(**settings).items())]


@pytest.mark.parametrize("apart", [False, True], ids=["host", "containers"])
@pytest.mark.parametrize("start", [RUN, preloaded(output="x.treeprof")], ids=["run", "preload"])
def test_two_runs_at_one_name_keep_both_profiles(app, start, apart):
    box = namespaces() if apart else []
    with paused(*box, *start, app, "steps", 3, "pause", "-", "steps", 3) as first:
        second = execute(*box, *start, app, "steps", 50)
        assert "another run" in second.stderr and "x.1.treeprof" in second.stderr
        assert "still recording" in execute(*box, TREEPROF, "seal", "x.treeprof", status=2).stderr
        assert first.communicate() == ("", "")
    assert steps_in(*names_here()) == [50, 6]
    assert all(process.complete for process in load(".").processes)


def test_on_overlayfs_which_drops_the_lock(app):
    script = """mkdir lower upper work both
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work,userxattr none both
        cd both"""
    box = namespaces(script)
    if execute(*box, "true", status=None).status != 0:
        missing("overlayfs in a user namespace")
    for folder in "lower", "upper", "both":
        os.rmdir(folder)
    os.rename("work", "first-work")
    with paused(*box, *RUN, app, "steps", 3, "pause", "-") as first:
        inside = [require_tool("nsenter"), "--user", "--mount", "--pid", "--preserve-credentials",
                  "--wd", "--target", innermost_child(first.pid)]
        assert "another run" in execute(*inside, *RUN, app, "steps", 50).stderr
        refusal = execute(*inside, TREEPROF, "seal", "x.treeprof", status=2).stderr
        assert "still recording" in refusal
    assert steps_in("upper/x.treeprof", "upper/x.1.treeprof") == [3, 50]


def test_a_child_does_not_keep_its_dead_parents_file_running(app):
    with paused(*preloaded(output="x.treeprof"), app, "fork", "die", "pause", "-") as parent:
        assert parent.wait() == -signal.SIGKILL
        treeprof("seal", "x.treeprof")
        assert [load(name).process.ending for name in names_here()] == ["running", "unknown"]
        parent.communicate()


def test_no_writer_replaces_a_running_programs_file(app):
    record(app, output="other.treeprof")
    with paused(*RUN, app, "pause", "-", "steps", 2):
        refusal = treeprof("merge", "-o", "x.treeprof", "other.treeprof", status=2).stderr
        assert "still writing" in refusal
        assert "busy" in record(app, "snapshot", "x.treeprof").stdout
    assert steps_in("x.treeprof") == [2]


def test_run_never_shows_another_runs_profile(app):
    script = 'set -e; "$0" steps 1; echo ready; read line'
    with paused(TREEPROF, "run", "-o", "x.treeprof", "sh", "-c", script, app) as first:
        execute(*RUN, app, "steps", 50)
        message = first.communicate("\n")[1]
    assert "has been replaced" in message and message.count("\n") == 1
    assert steps_in("x.treeprof") == [50]


@pytest.mark.parametrize("end", ["exit", "_exit"])
@pytest.mark.parametrize("start", [(*RUN, "--paused"), preloaded(output="x.treeprof", paused=1)],
                         ids=["run", "preload"])
def test_a_run_that_records_nothing_leaves_the_earlier_profile(app, start, end):
    execute(*RUN, app, "steps", 7)
    execute(*start, app, "steps", 1, end, 0)
    assert names_here() == ["x.treeprof"] and steps_in("x.treeprof") == [7]


def test_the_earlier_profile_goes_once_the_run_has_recorded(app):
    execute(*RUN, app, "steps", 7)
    execute(*preloaded(output="x.treeprof"), app, "steps", 1, "raise", 9, status=-9)
    assert names_here() == ["x.treeprof"] and steps_in("x.treeprof") == [1]


@pytest.mark.parametrize("name", ["new/", "there", "there/"])
def test_a_folder_as_the_output(app, name):
    os.mkdir("there")
    for _ in range(2):
        assert treeprof("run", "-q", "-o", name, app, "steps", 1).stderr == ""
    assert [file.split(".")[0] for file in names_here(name)] == ["obeys"] * 2
    assert steps_in(name) == [2]


def test_a_dash_is_a_stream_and_never_a_file(app):
    assert "standard output" in treeprof("run", "-o", "-", app, status=125).stderr
    assert "standard output" in record(app, "steps", 4, output="-").stderr
    [name] = names_here()
    assert name.startswith("obeys.")
    assert "obeys steps 4" in treeprof("report", "-", stdin=Path(name).read_bytes()).stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_export_leaves_nothing(number):
    root = Node("f", MS)
    for _ in range(20_000):
        root = Node("f", MS, children=[root])
    write(Path("deep.treeprof"), root)
    os.mkdir("out")
    with subprocess.Popen([TREEPROF, "export", "-f", "pprof", "-o", "out/x", "deep.treeprof"],
                          env=environment()) as export:
        while not os.listdir("out") and export.poll() is None:
            time.sleep(0.005)
        export.send_signal(number)
        assert export.wait(60) == -number
    assert os.listdir("out") == []


@pytest.mark.parametrize("start", [RUN, preloaded(output="x.treeprof")], ids=["run", "preload"])
def test_commands_from_the_host_on_a_container(app, start):
    with paused(*container(app), *start, "/app", "steps", 3, "pause", "-", "steps", 2) as box:
        pid = innermost_child(box.pid)
        time.sleep(0.2)
        treeprof("ctl", pid, "snapshot", "now.treeprof")
        for path, ending in ("now.treeprof", "snapshot"), ("data/x.treeprof", "running"):
            profile = load(path)
            assert (profile.calls("step"), profile.process.ending) == (3, ending)
            waiting = profile.find("main/pause_for_line")
            assert waiting.wait_ns >= 190 * MS and not waiting.estimated
            assert profile.process.peak_rss_bytes and not profile.process.warnings
        assert f"ctl {pid} snapshot" in treeprof("seal", "data/x.treeprof", status=2).stderr
        treeprof("ctl", pid, "reset")
    assert steps_in("data/x.treeprof") == [2]


def test_a_process_in_a_namespace_of_its_own_belongs_to_the_run(app):
    execute(*RUN, *namespaces(), app, "steps", 3, "_exit", 4, status=4)
    process = load("x.treeprof").process
    assert (process.pid, process.ending, process.exit_status) == (1, "_exit", 4)


def test_a_private_temporary_folder_hides_no_profile(app):
    os.mkdir("temporary")
    result = treeprof("run", "-o", "x.treeprof", *namespaces("mount -t tmpfs none temporary"), app,
                      "steps", 3, env={"TMPDIR": Path("temporary").resolve()})
    assert "wrote x.treeprof" in result.stderr and steps_in("x.treeprof") == [3]


def test_a_profile_behind_a_private_mount_is_reported(app):
    os.mkdir("out")
    result = treeprof("run", "-o", "out/x.treeprof", *namespaces("mount -t tmpfs none out"), app)
    assert "mount namespace" in result.stderr and result.stderr.count("\n") == 1


def test_a_change_of_root_is_reported(app):
    os.mkdir("jail")
    result = execute(*namespaces(), *RUN, app, "chroot", "jail", "steps", 3, "fork", "wait",
                     "steps", 5)
    assert result.stderr.count("changed its root") == 1 and steps_in("x.treeprof") == [3]
    assert load(Path("jail", *Path.cwd().parts[1:])).process.ending == "exit"


def test_exec_in_another_root_is_reported(app):
    assert "changed its root" in execute(*RUN, *namespaces(), require_tool("unshare"), "--root",
                                         os.getcwd(), "/absent", status=127).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
@pytest.mark.parametrize("mode, message", [(0o777, "wrote "), (0o755, "Permission denied")])
def test_a_program_that_is_started_as_another_user(app, mode, message):
    with tempfile.TemporaryDirectory() as folder:  # The test's own is closed to others.
        os.chmod(folder, mode)
        command, _, program = (shutil.copy(path, folder) for path in (TREEPROF, SHIM, app))
        said = execute(command, "run", "-o", f"{folder}/x.treeprof", require_tool("setpriv"),
                       "--reuid", 65534, program, "steps", 3).stderr
        assert message in said and "not instrumented" not in said
        if mode == 0o777:
            assert steps_in(folder) == [3] and os.stat(f"{folder}/x.treeprof").st_uid == 65534
