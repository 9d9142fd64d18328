"""Where the profile goes, and what happens when it can't go there."""
import ctypes
import os
import re
import resource
import shutil
import socket
import stat
from pathlib import Path

import pytest

from support import (SHIM, TESTS, compile_program, execute, expect_tree, load, missing,
                     preload_variables, record, require_tool)
from support.shim import BASIC_TREE, each_build, each_mode, warnings

NOBODY = 65534
as_root_only = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")


@pytest.fixture
def basic():
    return compile_program(TESTS / "shim/cases/basic.c")


def files_here():
    return sorted(str(path) for path in Path().rglob("*") if not path.is_dir())


def test_default_name(basic):
    run = execute(basic, env=preload_variables())
    assert files_here() == [f"basic.{run.pid}.treeprof"]
    assert run.stderr == ""
    process = load(".").process
    assert (process.pid, process.command, process.mode) == (run.pid, [str(basic)], "exact")


def test_template(basic):
    variables = preload_variables(output="new/%h/%e-%p-%r-%q{COLOUR}-%%-%t.treeprof")
    run = execute(basic, env={**variables, "COLOUR": "red", "PMI_RANK": 7})
    [name] = files_here()
    start = re.escape(f"new/{socket.gethostname()}/basic-{run.pid}-7-red-%-")
    assert re.fullmatch(start + r"\d[\dT_-]+Z?\.treeprof", name)
    assert load(name).process.rank == 7


def test_a_later_run_replaces_the_file(basic):
    pids = [record(basic, output="same.treeprof").pid for _ in range(2)]
    assert files_here() == ["same.treeprof"]
    assert load("same.treeprof").process.pid == pids[1]


def test_children_of_one_run_get_numbered_names():
    run = record(compile_program(TESTS / "shim/cases/fork_kinds.c"), output="same.treeprof")
    assert len(files_here()) == 4 and all(name.endswith(".treeprof") for name in files_here())
    assert load("same.treeprof").process.pid == run.pid
    assert len({process.run for process in load(".").processes}) == 1


def test_a_process_that_records_nothing_writes_nothing():
    run = record(compile_program(TESTS / "shim/cases/basic.c", instrument=False))
    assert (files_here(), run.stderr) == ([], "")


@pytest.mark.parametrize("setting", ["mode", "max_depth", "max_memory"])
def test_a_bad_value_gives_one_warning_and_the_default(basic, setting):
    run = record(basic, **{setting: "plenty"})
    [warning] = warnings(run)
    assert f"TREEPROF_{setting.upper()}" in warning
    expect_tree(run.profile, BASIC_TREE)


@each_build
@each_mode
@pytest.mark.parametrize("what", ["chdir", "clearenv", "close"])
def test_the_file_appears_where_it_was_asked_for(build, mode, what):
    program = compile_program("shim/core/disturbs.c", build=build)
    for early in ([], ["early"]):
        run = record(program, what, *early, mode=mode, output="here/p.treeprof")
        assert not warnings(run)
        profile = load("here/p.treeprof")
        expect_tree(profile, "before\nafter")
        assert (profile.process.mode, profile.process.complete) == (mode, True)
        shutil.rmtree("here")


@as_root_only
@each_build
def test_the_profile_survives_a_change_of_user(build):
    run = record(compile_program("shim/core/disturbs.c", build=build), "setuid")
    expect_tree(run.profile, "before\nafter")
    assert run.profile.process.complete and len(warnings(run)) <= 1


@pytest.mark.parametrize("how, status", [("_exit", 5), ("0", 0)], ids=["unsealed", "sealed"])
def test_only_the_owner_can_read_it(how, status):
    Path("p.treeprof").write_text("an earlier run")
    os.chmod("p.treeprof", 0o666)
    record(compile_program("shim/core/dies.c"), how, status=status, output="p.treeprof",
           preexec_fn=lambda: os.umask(0))
    assert stat.S_IMODE(os.stat("p.treeprof").st_mode) == 0o600
    assert load("p.treeprof").calls("step") == 1000


def make_device(path):
    try:
        os.mknod(path, stat.S_IFCHR | 0o600, os.stat(os.devnull).st_rdev)
    except PermissionError:
        pytest.skip("this user can't make a device node")


@pytest.mark.parametrize("make", [
    pytest.param(lambda path: os.symlink("precious", path), id="symlink"),
    pytest.param(lambda path: os.symlink("absent", path), id="dangling symlink"),
    os.mkfifo, os.mkdir, make_device])
def test_what_is_not_a_plain_file_is_left_alone(basic, make):
    Path("precious").write_text("keep")
    make("p.treeprof")
    before = os.lstat("p.treeprof")
    run = record(basic, output="p.treeprof")
    [warning] = warnings(run)
    assert "p.treeprof" in warning and run.stdout == "7\n"
    assert os.lstat("p.treeprof")[:3] == before[:3]
    assert Path("precious").read_text() == "keep"
    assert set(files_here()) <= {"p.treeprof", "precious"}


def test_a_hard_link_is_not_written_through(basic):
    Path("precious").write_text("keep")
    os.link("precious", "p.treeprof")
    record(basic, output="p.treeprof")
    assert Path("precious").read_text() == "keep"
    expect_tree(load("p.treeprof"), BASIC_TREE)


@as_root_only
def test_a_setuid_program_ignores_the_variables(tmp_path):
    """The loader ignores a preload there, so the program links the shim instead."""
    shutil.copy(SHIM, tmp_path)
    linked = compile_program(TESTS / "shim/cases/basic.c", flags=[
        "-Wl,--no-as-needed", f"-L{SHIM.parent}", "-ltreeprof", f"-Wl,-rpath,{tmp_path}"])
    program = shutil.copy(linked, tmp_path)
    variables = {"TREEPROF_OUTPUT": tmp_path / "chosen.treeprof"}
    execute(program, env=variables)
    os.remove("chosen.treeprof")

    # The set-group-ID bit makes the same secure mode, and root can still reach this folder.
    os.chown(program, -1, NOBODY)
    os.chmod(program, 0o2700 | stat.S_IXGRP)
    if os.statvfs(program).f_flag & os.ST_NOSUID or "NoNewPrivs:\t1" in Path(
            "/proc/self/status").read_text():
        pytest.skip("set-ID bits have no effect here")
    assert execute(program, env=variables).stdout == "7\n"
    assert not Path("chosen.treeprof").exists()


def obey_permissions():
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


@pytest.mark.parametrize("folder", ["read-only", "read-only/new", "file/below"])
def test_an_unwritable_folder(basic, folder):
    os.mkdir("read-only", 0o555)
    Path("file").touch()
    run = record(basic, output=f"{folder}/p.treeprof", preexec_fn=obey_permissions)
    [warning] = warnings(run)
    assert folder in warning and run.stdout == "7\n"


def check_wanderer(stdout, profile):
    assert [profile.calls("left"), profile.calls("right")] == list(map(int, stdout.split()))
    assert profile.find("[overflow]").children


@each_build
@each_mode
@pytest.mark.parametrize("limit, size", [(resource.RLIMIT_FSIZE, 1 << 20),
                                         (resource.RLIMIT_AS, 48 << 20)], ids=["FSIZE", "AS"])
def test_a_resource_limit(build, mode, limit, size):
    program = compile_program("shim/core/wanders.c", build=build)
    run = record(program, 30_000, mode=mode, max_depth=100,
                 preexec_fn=lambda: resource.setrlimit(limit, (size, size)))
    assert run.stdout == execute(program, 30_000).stdout
    assert run.profile.calls("main") == run.profile.calls("slow") == 1
    if mode != "adaptive":
        assert len(warnings(run)) == 1, run.stderr
        check_wanderer(run.stdout, run.profile)


@pytest.mark.parametrize("size", [0, 100, 5000])
def test_a_file_size_limit_too_small_for_anything(basic, size):
    run = record(basic, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
    assert len(warnings(run)) == 1 and run.stdout == "7\n"
    assert files_here() == []


def on_small_disk(size, *command):
    """Runs a command with a tmpfs of its own at disk/, and copies what it leaves to kept/."""
    private = (require_tool("unshare"), "--map-root-user", "--mount")
    os.mkdir("disk")
    if execute(*private, "mount", "-t", "tmpfs", "none", "disk", status=None).status != 0:
        missing("permission to mount a tmpfs in a user namespace")
    variables = [f"{name}={value}"
                 for name, value in preload_variables(output="disk/p.treeprof").items()]
    script = f'mount -t tmpfs -o size={size} none disk && env "$@" && cp -r disk kept'
    return execute(*private, "sh", "-c", script, "sh", *variables, *command)


@each_build
def test_the_disk_fills_up(build):
    run = on_small_disk("2M", compile_program("shim/core/wanders.c", build=build), 30_000)
    assert len(warnings(run)) == 1, run.stderr
    assert os.listdir("kept") == ["p.treeprof"]
    check_wanderer(run.stdout, load("kept"))


def test_the_disk_is_full_from_the_start(basic):
    run = on_small_disk("4k", basic)
    assert len(warnings(run)) == 1 and run.stdout == "7\n"
    assert os.listdir("kept") == []
