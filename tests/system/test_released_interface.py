"""What programs and scripts written against a release may rely on. Names may be added, never lost.

data/v1/interface.json is the output of describe() at commit 41111c1, and is never regenerated.
"""
import json
import re

import pytest

from support import (BUILD, TESTS, compile_program, compile_text, execute, missing, record,
                     record_with_run, treeprof)

SAMPLES = TESTS / "data/v1"
RELEASED = json.loads((SAMPLES / "interface.json").read_text())
# Only treeprof's own libraries call these, and they are installed together.
PRIVATE = re.compile(r"treeprof_(private|reader|itt)_")
RECORDINGS = (["--timeline", "--trace", "handle", "--with", "locks,alloc,latency,sched,faults",
               "--max-depth", "6", "--meta", "key=value"], ["--sample", "custom"])


def options_of(command):
    found = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", treeprof(command, "--help").stdout, re.M)
    return sorted(name for names in found for name in names if name)


def symbols_of(library):
    lines = execute("nm", "--dynamic", "--defined-only", BUILD / library).stdout.splitlines()
    return sorted(name for *_, name in map(str.split, lines) if not PRIVATE.match(name))


def fields_of(value, path=""):
    if isinstance(value, list):
        return set().union(*(fields_of(item, f"{path}[]") for item in value))
    if isinstance(value, dict):
        return set().union(*(fields_of(item, f"{path}.{key}") for key, item in value.items()))
    return {path}


def sample_program():
    return compile_program(SAMPLES / "sample.c", flags=["-O0", "-D_GNU_SOURCE"])


def json_fields():
    runs = [record_with_run(sample_program(), options=options).file for options in RECORDINGS]
    commands = {"export": [["export", "--format", "json", run] for run in runs],
                "diff": [["diff", "--format", "json", "--fail-above", "10", runs[0], runs[0]]]}
    return {name: sorted(fields_of([json.loads(treeprof(*words).stdout) for words in each]))
            for name, each in commands.items()}


def describe():
    commands = re.findall(r"^  ([a-z]+)  ", treeprof("--help").stdout, re.M)
    return {"options": {command: options_of(command) for command in commands},
            "symbols": {path.name: symbols_of(path.name) for path in sorted(BUILD.glob("*.so"))},
            "fields": json_fields(),
            "flags": {name: treeprof("flags", name).stdout for name in ("gcc", "g++", "clang")}}


@pytest.mark.parametrize("command", RELEASED["options"])
def test_commands_and_options(command):
    assert set(RELEASED["options"][command]) - set(options_of(command)) == set()


@pytest.mark.parametrize("library", RELEASED["symbols"])
def test_libraries_and_symbols(library):
    if library == "libtreeprof-itt.so" and not (BUILD / library).exists():
        missing("ittapi")
    assert set(RELEASED["symbols"][library]) - set(symbols_of(library)) == set()


def test_json_fields():
    fields = json_fields()
    for name, released in RELEASED["fields"].items():
        assert set(released) - set(fields[name]) == set()


@pytest.mark.parametrize("compiler", RELEASED["flags"])
def test_default_flags(compiler):
    assert treeprof("flags", compiler).stdout == RELEASED["flags"][compiler]


@pytest.mark.parametrize("name, good", {
    "OUTPUT": "%e.%p.%h.%t.%r.%q{HOME}.%%", "MODE": "adaptive", "SAMPLE": "cpu", "INTERVAL": "2ms",
    "WITH": "sched,faults,locks,alloc,latency,perf:task-clock", "TIMELINE": "1", "MAX_EVENTS": "9",
    "MIN_DURATION": "1us", "SLOWEST": "3", "ITT": "1", "ITT_FUNCTIONS": "1", "PAUSED": "1",
    "META": "a=b;c=d", "MAX_DEPTH": "9", "MAX_MEMORY": "1M", "QUIET": "1"}.items())
def test_variables_are_read(name, good):
    """The shim complains of a bad value only if it reads the variable."""
    complaint = re.compile(f"TREEPROF_{name}='.*' is ignored")
    assert not complaint.search(record("true", env={f"TREEPROF_{name}": good}).stderr)
    assert complaint.search(record("true", env={f"TREEPROF_{name}": "%?"}).stderr)


def test_variables_that_take_any_text():
    run = record(sample_program(), trace="handle", clock="monotonic",
                 run=f"{'ab' * 8}:{TESTS}")
    assert b"ab" * 8 in run.file.read_bytes()[:128]
    assert "handle" in treeprof("report", "--view", "traces", run.file).stdout
    assert "TREEPROF_CLOCK" not in run.stderr


def test_defaults_of_run(tmp_path):
    result = treeprof("run", compile_text("int main(void) { return 3; }"), status=3)
    (file,) = tmp_path.iterdir()
    assert re.fullmatch(r"program\.\d+\.treeprof", file.name) and file.name in result.stderr
    (process,) = json.loads(treeprof("export", "--format", "json").stdout)["processes"]
    assert process["mode"] == "exact"
