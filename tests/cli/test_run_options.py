"""Options, variables and output templates."""
import os
import socket
import time
from pathlib import Path

import pytest

from support import (TREEPROF, compile_program, execute, load, record, record_with_run,
                     require_tool, treeprof)

pytestmark = pytest.mark.command


def program():
    return compile_program("symbolizer/launched.c")


def variables(*options, **how):
    listing = treeprof("run", *options, "env", "-0", **how).stdout
    return dict(entry.split("=", 1) for entry in listing.split("\0")[:-1])


def test_each_option_sets_its_variable():
    values = {"output": "p", "mode": " Count ", "interval": "1.5 MS", "sample": "custom",
              "with": "sched, faults", "max-events": "5", "min-duration": "0",
              "trace": "f(int, int)",
              "slowest": "2", "meta": "a=b,c", "max-depth": "9", "max-memory": "256k"}
    switches = ["timeline", "itt", "itt-functions", "paused", "quiet"]
    found = variables(*[f"--{name}={value}" for name, value in values.items()],
                      *[f"--{name}" for name in switches])
    for name, value in {**values, **dict.fromkeys(switches, "1")}.items():
        assert found["TREEPROF_" + name.upper().replace("-", "_")] == value


def test_preloads_come_before_the_users():
    found = variables("--with", "locks", "--with", "alloc", env={"LD_PRELOAD": "libm.so.6",
                      "ASAN_OPTIONS": "verify_asan_link_order=0"})
    *ours, theirs = found["LD_PRELOAD"].split(":")
    assert theirs == "libm.so.6" and [Path(path).resolve() for path in ours] == [
        TREEPROF.with_name(f"libtreeprof{part}.so") for part in ("", "-locks", "-alloc")]


@pytest.mark.parametrize("options, expected", [
    ("--mode fast", "exact, count or adaptive"), ("--mode=", "needs a value"),
    ("--sample cpus", "wall, alloc or custom"), ("--sample cpu --interval 5", "ns, us, ms or s"),
    ("--sample cpu --interval 0ms", "from 10us"), ("--sample alloc --interval 1ms", "allocations"),
    ("--with locks,lock", "sched, faults, locks"), ("--with sched:x", "sched, faults, locks"),
    ("--with perf:", "cycles"), ("--with perf:cycles+", "cycles"), ("--with perf:rxyz", "rHEX"),
    ("--with perf:" + "+".join(f"r{n}" for n in range(9)), "up to 8"),
    ("--max-depth 0", "from 1"), ("--max-depth -1", "from 1"), ("--max-depth 1e3", "from 1"),
    ("--max-events 18446744073709551617", "from 1"), ("--max-memory 255K", "256K to 32G"),
    ("--max-memory 33G", "256K to 32G"), ("--max-memory 17179869185G", "256K to 32G"),
    ("--meta key", "KEY=VALUE"), ("--meta =value", "KEY=VALUE"), ("--slowest 3", "--trace"),
    ("--interval 1ms", "--sample"), ("-o %z", "%q{VAR}"), ("-o a%", "%q{VAR}"),
    ("-o %q{A", "%q{VAR}"), ("-o %g", "needs git"), ("--bogus", "unknown option")])
def test_bad_option_stops_the_run(options, expected):
    message = treeprof("run", *options.split(), "--", "touch", "ran", status=125).stderr
    assert expected in message and message.count("\n") == 1 and not Path("ran").exists()


def test_no_program():
    assert "no program" in treeprof("run", "-q", status=125).stderr


def test_bad_variable_stops_run_but_not_a_preload():
    bad = {"TREEPROF_MODE": "fast"}
    assert "TREEPROF_MODE takes exact" in treeprof("run", "true", env=bad, status=125).stderr
    run = record_with_run(program(), options=["--mode=count"], env=bad)
    assert run.profile.processes[0].mode == "count"
    run = record(program(), env=bad)
    assert run.stderr.count("\n") == 1 and run.profile.processes[0].mode == "exact"


def test_a_misspelt_clock_is_reported():
    bad = {"TREEPROF_CLOCK": "monotnic"}
    assert "takes auto or monotonic" in treeprof("run", "true", env=bad, status=125).stderr
    assert "expected auto or monotonic" in record(program(), env=bad).stderr


def test_metadata_survives_any_punctuation():
    pairs = {"list": "a,b;c", "path": "C:\\dir\\", "sum": "x=y", "empty": "", "é": "ü \"q\""}
    run = record_with_run(program(),
                          options=[f"--meta={key}={value}" for key, value in pairs.items()])
    assert run.profile.processes[0].metadata == pairs
    run = record(program(), meta=r"a=1; b=2\;3;")
    assert run.profile.processes[0].metadata == {"a": "1", "b": "2;3"}


def test_template_fields():
    before = time.time()
    treeprof("run", "-o", "new/%h/%e.%p.%r.%q{JOB}%q{UNSET}.%%g.%t", program(),
             env={"JOB": "j", "PMIX_RANK": 3, "SLURM_PROCID": 0})
    (path,) = Path("new", socket.gethostname()).iterdir()
    *fields, start = path.name.split(".")
    assert fields == ["launched", str(load(path).processes[0].pid), "3", "j", "%g"]
    assert start in [time.strftime("%Y%m%d-%H%M%S", time.gmtime(second))
                     for second in range(int(before) - 1, int(time.time()) + 1)]


def test_git_fields():
    def git(*words):
        return execute(require_tool("git"), "-c", "user.name=a", "-c", "user.email=a@example.org",
                       *words, env={"GIT_CONFIG_GLOBAL": os.devnull}).stdout.strip()
    git("init", "--initial-branch", "fix/100%p")
    Path("source").write_text("one")
    git("add", "source")
    git("commit", "-m", "first")
    git("tag", "-m", "release", "v1")
    commit = git("rev-parse", "--short", "HEAD")
    treeprof("run", "-o", "%b/%g.treeprof", program())
    Path("source").write_text("changed")
    treeprof("run", "-o", "%b/%g.treeprof", program())
    assert set(os.listdir("fix-100%p")) == {f"{commit}.treeprof", f"{commit}-dirty.treeprof"}
