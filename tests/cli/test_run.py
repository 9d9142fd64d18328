"""`treeprof run` as a launcher: statuses, streams, signals, sealing and diagnoses."""
import contextlib
import os
import pty
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import (SHIM, TREEPROF, Build, compile_program, compile_text, environment, execute,
                     load, record_with_run, require_tool, treeprof)

pytestmark = pytest.mark.command
MS = 10**6


def launched(**how):
    return compile_program("symbolizer/launched.c", **how)


def is_sealed(path):
    return Path(path).read_bytes()[12] == 2


@contextlib.contextmanager
def started(*arguments, **options):
    with subprocess.Popen([TREEPROF, "run", "-q", "-o", "p.treeprof", *arguments],
                          env=environment(),
                          stdout=subprocess.PIPE, **options) as launcher:
        try:
            assert launcher.stdout.readline() == b"ready\n"
            yield launcher
        finally:
            launcher.terminate()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_summary_names_a_next_command_that_works():
    Path("temporary").mkdir()
    result = treeprof("run", "-o", "it's here/p.treeprof", launched(), "7", status=7,
                      env={"TMPDIR": Path("temporary").resolve()})
    assert result.stdout == "" and "work" in result.stderr and is_sealed("it's here/p.treeprof")
    command = shlex.split(result.stderr.partition("next: treeprof ")[2])
    assert command == ["report", "it's here/p.treeprof"] and "work" in treeprof(*command).stdout
    assert not list(Path("temporary").iterdir())


def test_quiet_prints_only_warnings():
    assert record_with_run(launched(), options=["-q"]).stderr == ""
    warnings = record_with_run(launched(flags=["-s"]), options=["-q"]).stderr
    assert warnings.count("\n") == 1 and "is stripped" in warnings


@pytest.mark.parametrize("options", [[], ["-q"]])
def test_the_shims_warning_is_printed_once(options):
    run = record_with_run("env", "TREEPROF_WITH=locks", launched(), options=options)
    assert run.stderr.count("libtreeprof-locks.so") == 1
    report = treeprof("report", run.file)
    assert "libtreeprof-locks.so" in report.stdout + report.stderr


def test_streams_and_arguments_are_the_programs():
    result = treeprof("run", "sh", "-c", 'cat; echo "$1" >&2', "sh", "--help", stdin="in\n")
    assert result.stdout == "in\n" and result.stderr.startswith("--help\n")


def test_closed_streams_stay_closed():
    script = 'for n in 0 1 2 3 4 5; do test ! -e /proc/$$/fd/$n || exit 1; done; exec "$0"'
    execute("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", TREEPROF, "run", "-o", "p.treeprof",
            "sh", "-c", script, launched())
    assert load("p.treeprof").calls("work") == 1


def test_signal_state_is_inherited():
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    command = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    assert (treeprof("run", *command, preexec_fn=prepare).stdout
            == execute(*command, preexec_fn=prepare).stdout)


@pytest.mark.parametrize("program, status, cause", [
    ("./missing", 127, "No such file"), ("no-such-program", 127, "No such file"),
    ("./data", 126, "Permission denied"), ("/", 126, "Permission denied")])
def test_program_that_cannot_start(program, status, cause):
    Path("data").touch()
    message = treeprof("run", program, status=status).stderr
    assert message.count("\n") == 1 and program in message and cause in message


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_signal_is_relayed_and_the_last_wait_kept(number):
    with started(launched(), "block") as run:
        time.sleep(0.2)
        run.send_signal(number)
        assert run.wait(60) == 128 + number
    profile = load("p.treeprof")
    assert is_sealed("p.treeprof") and not profile.processes[0].complete
    assert profile.find("main/block").wait_ns >= 190 * MS


def test_ctrl_c_arrives_once():
    terminal, program_side = pty.openpty()

    def take_terminal():
        os.close(os.open(os.ttyname(program_side), os.O_RDWR))
    with started(launched(), "count", start_new_session=True, preexec_fn=take_terminal) as run:
        os.write(terminal, b"\x03")
        assert run.wait(60) == 1
    os.close(terminal)
    os.close(program_side)


@pytest.mark.parametrize("wrapper", [[], ["env"]])
def test_underscore_exit_keeps_the_last_wait(wrapper):
    run = record_with_run(*wrapper, launched(), "_exit", status=3)
    assert is_sealed(run.file) and run.profile.find("main").wait_ns >= 190 * MS


def test_time_after_exec_is_not_the_earlier_images():
    run = record_with_run(launched(), "exec", launched(), "exec", require_tool("sleep"), "1")
    assert len(run.files) == 2 and all(map(is_sealed, run.files))
    assert all(node.wall_ns < 900 * MS for node in run.profile.named("main"))


def test_process_that_outlives_the_run_seals_its_own():
    run = record_with_run(launched(), "outlive")
    assert "still recording" in run.stderr and sorted(map(is_sealed, run.files)) == [False, True]
    Path("go").touch()
    wait_until(lambda: all(map(is_sealed, run.files)))
    assert run.profile.calls("late_work") == 1
    assert len({process.run for process in run.profile.processes}) == 1


def test_ranks_share_a_run():
    def runs(folder):
        execute(require_tool("mpirun.mpich"), "-launcher", "fork", "-n", 2, TREEPROF, "run", "-o",
                f"{folder}/%r.treeprof", launched())
        processes = load(f"{folder}/0.treeprof", f"{folder}/1.treeprof").processes
        assert [process.rank for process in processes] == [0, 1]
        return {process.run for process in processes}
    first, second = runs("first"), runs("second")
    assert len(first) == len(second) == 1 and first != second


@pytest.mark.parametrize("folder", ["with space", "with:colon"])
def test_installed_where_ld_preload_cannot_point(folder):
    Path(folder).mkdir()
    shutil.copy(SHIM, folder)
    command = shutil.copy(TREEPROF, folder)
    shown = execute(command, "run", "-qo", "p.treeprof", "sh", "-c", 'echo "$LD_PRELOAD"; "$0"',
                    launched())
    Path(shown.stdout).parent.unlink()
    assert shown.stderr == "" and load("p.treeprof").calls("work") == 1


def test_missing_shim():
    Path("bin").mkdir()
    result = execute(shutil.copy(TREEPROF, "bin"), "run", "true", status=125)
    assert "libtreeprof.so" in result.stderr


OWN_HOOKS = """
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *f, void *c) {}
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *f, void *c) {}
"""


@pytest.mark.parametrize("extra, how, cause, remedy", [
    ("", {"instrument": False}, "is not instrumented",
     "$(treeprof flags --lean) or -finstrument-functions"),
    ('int system(const char *); void f(void) { system(""); }', {"instrument": False},
     "ran no code that is", "--sample cpu"),
    ("", {"flags": ["-static"]}, "statically linked", "without -static"),
    ("", {"flags": ["-static-pie"]}, "statically linked", "without -static"),
    (OWN_HOOKS, {}, "defines __cyg_profile_func_enter", "without its own hooks"),
    (OWN_HOOKS, {"flags": ["-s"]}, "defines __cyg_profile_func_enter", "without its own hooks")])
def test_diagnosis(extra, how, cause, remedy):
    run = record_with_run(compile_text(f"{extra} int main(void) {{ return 5; }}", **how), status=5)
    assert run.stderr.count("\n") == 1 and cause in run.stderr and remedy in run.stderr
    assert not run.files


def test_setgid_program():
    groups = [65534] if os.getuid() == 0 else sorted(set(os.getgroups()) - {os.getgid()})
    if not groups or os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("no setgid program can be made here")
    program = Path(shutil.copy(launched(), "app")).resolve()
    os.chown(program, -1, groups[0])
    program.chmod(0o2755)
    run = record_with_run(program)
    assert "setgid" in run.stderr and "plain copy" in run.stderr and not run.files


def test_paused_and_never_started():
    run = record_with_run(launched(), options=["--paused"])
    assert "treeprof ctl PID start" in run.stderr and not run.files


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_sanitized_programs(compiler, sanitizer):
    program = launched(build=Build(compiler), flags=[f"-fsanitize={sanitizer}"])
    # Older sanitizers can't cope with the widest address randomisation.
    run = record_with_run("setarch", "-R", program, "4", status=4)
    assert run.profile.find("main/work").calls == 1
