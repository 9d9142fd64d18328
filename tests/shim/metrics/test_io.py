"""--with io: against known amounts, the program's own counts and strace."""
import re
from collections import Counter
from pathlib import Path

import pytest

from shim.metrics.test_metrics import MS, accounts
from support import (BUILD, SHIM, Build, compile_program, compile_text, execute, record,
                     record_with_run, require_tool, treeprof)
from support.case import CASES
from support.statistical import expect_between, expect_estimate, statistical
from support.synthetic import Node, write

PARTS = ("queue_ns", "lock_wait_ns", "cond_wait_ns", "io_wait_ns", "poll_wait_ns", "sleep_ns")
# How a program is recorded: the options, and whether it is instrumented.
WAYS = {"exact": ([], True), "count": (["--mode=count"], True),
        "adaptive": (["--mode=adaptive"], True), "timeline": (["--timeline"], True),
        "cpu": (["--sample=cpu"], False), "wall": (["--sample=wall"], False)}


def run_io(source, *arguments, way="exact", more="", **how):
    options, instrument = WAYS[way]
    program = compile_program(f"shim/metrics/{source}", instrument=instrument, **how)
    return record_with_run(program, *arguments, options=[*options, "--with", "io" + more])


def leaves_under(profile, function):
    return [node for node in profile.nodes if node.kind == "wrapped" and function in node.path[:-1]]


def total(nodes, metric):
    return sum(node.metrics.get(metric, 0) for node in nodes)


def by_file(profile, figure):
    sums = Counter()
    for node in profile.nodes:
        sums.update({file["name"]: file[figure] for file in node.data.get("files", [])})
    return +sums


def written_by_base_name(profile):
    return {Path(name).name: count for name, count in by_file(profile, "write_bytes").items()}


@statistical
@pytest.mark.parametrize("way", ["exact", "count", "cpu", "wall"])
def test_each_cause_of_wait_is_on_its_path(way):
    timed = way == "exact"
    run = run_io("io_causes.c", way=way, more=",locks,sched" if timed else "")
    profile, truth = run.profile, accounts(run)
    causes = {"nap": "sleep_ns", "watch": "poll_wait_ns", "receive": "io_wait_ns",
              "receive_lines": "io_wait_ns"}
    for function, cause in causes.items():
        kernel, leaves = truth[function], leaves_under(profile, function)
        expected = dict.fromkeys(PARTS[1:], 0)
        expected[cause] = kernel["wall"] - kernel["cpu"] - (kernel["queue"] if timed else 0)
        expect_estimate({part: total(leaves, part) for part in expected},
                        pytest.approx(expected, abs=0.05 * kernel["wall"]), function)
    # Time in the kernel is no wait. Without sched, being preempted there is.
    kernel = truth["read_zeros"]
    expect_between(total(leaves_under(profile, "read_zeros"), "io_wait_ns"),
                   most=0.05 * kernel["wall"] + (0 if timed else kernel["queue"]))
    naps = [node.calls for node in leaves_under(profile, "nap") if node.name == "nanosleep"]
    assert sum(naps) == 10
    assert not any(node.children for node in profile.nodes if node.kind == "wrapped")
    if timed:
        for node in profile.nodes:
            assert sum(node.metrics[part] for part in PARTS) <= 1.01 * node.self_wait_ns + 10_000
        in_kernel = total(leaves_under(profile, "read_zeros"), "system_ns")
        expect_between(in_kernel, least=0.6 * kernel["cpu"])
        expect_between(profile.find("main/spin").metrics["system_ns"], most=60 * MS)
        report = treeprof("report", "--width=0", run.file).stdout
        assert re.search(r"Wait: run queue .* I/O .* polling .* sleep .* other", report)


# strace's names for the system calls that the leaves of io_calls.cpp stand for.
SYSTEM_CALLS = {"pread": "pread64", "pwrite": "pwrite64", "open": "openat", "fopen": "openat",
                "creat": "openat", "poll": "ppoll"}


def traced_calls(program):
    """Calls, bytes read and bytes written, by system call."""
    execute(require_tool("strace"), "-o", "trace", "-s0", program)
    found = Counter()
    for line in Path("trace").read_text().split("getppid")[1].splitlines()[1:]:
        name, result = re.match(r"(\w+)\(.* = (-?\w+)", line).groups()
        name = SYSTEM_CALLS.get(name, name)
        moved = 100 if name.endswith("mmsg") else max(0, int(result, 0))
        found[name, "calls"] += 1
        found[name, "io_read_bytes"] += moved * bool(re.search("read|recv|sendfile", name))
        found[name, "io_write_bytes"] += moved * bool(re.search("write|send", name))
    return {key: count for key, count in found.items()
            if count and key[0] not in ("lseek", "newfstatat", "fstat", "socketpair", "brk")}


@pytest.mark.parametrize("way, flags", [
    *((way, []) for way in WAYS),
    ("exact", ["-D_FORTIFY_SOURCE=2"]),
    ("exact", ["-D_FILE_OFFSET_BITS=64", "-D_FORTIFY_SOURCE=2"])])
def test_calls_and_bytes_equal_those_of_strace(way, flags):
    run = run_io("io_calls.cpp", way=way, flags=flags)
    found = Counter()
    for node in leaves_under(run.profile, "main"):
        name = SYSTEM_CALLS.get(node.name, node.name)
        found[name, "calls"] += node.calls
        for key in ("io_read_bytes", "io_write_bytes"):
            found[name, key] += node.metrics[key]
    assert +found == traced_calls(compile_program("shim/metrics/io_calls.cpp", instrument=False,
                                                  flags=flags))
    written = written_by_base_name(run.profile)
    assert written.items() >= {"data": 9400, "copy": 123, "wide": 5, "stream": 5004,
                               "text": Path("text").stat().st_size}.items()
    assert total(leaves_under(run.profile, "stdio_calls"), "io_read_bytes") == written["text"]
    assert run.stdout == "done\n" and "warning" not in run.stderr.lower()


def test_a_program_without_hooks_or_samples_has_its_calls_as_roots():
    run = record_with_run("dd", "if=/dev/zero", "of=out", "bs=1000", "count=7", "status=none",
                          options=["--with", "io"])
    write = run.profile.find("write")
    assert (write.calls, write.metrics["io_write_bytes"]) == (7, 7000)
    assert "not instrumented" not in run.stderr
    lines = treeprof("report", "--view", "io", "--metric", "io_read_bytes", run.file).stdout
    assert re.search(r"6\.84 KiB +/dev/zero\n.* read\n", lines)


@pytest.mark.parametrize("way", ["exact", "wall"])
def test_results_and_errno_are_unchanged(way):
    profile = run_io("io_scenes.c", "results", way=way).profile
    assert profile.find("main/results/read").calls == 2
    assert profile.find("main/results/read").metrics["io_read_bytes"] == 1


@pytest.mark.parametrize("ending, output", [("exit", "hello\n"), ("_exit", ""), ("quick_exit", "")])
def test_the_flush_at_exit_counts_and_is_not_added(ending, output):
    program = compile_text('#include "testing.h"\n'
                           f'int main(void) {{ puts("hello"); {ending}(0); }}')
    run = record_with_run(program, options=["--with", "io"])
    assert (run.stdout, total(run.profile.nodes, "io_write_bytes")) == (output, len(output))


def test_calls_of_retired_functions_stay_on_their_paths():
    program = compile_text("""
        #include "testing.h"
        /* A function that is seen to call write keeps its hooks for much longer. */
        static __typeof__(write) *volatile hidden_write = write;
        NOINLINE void direct(int now) { REQUIRE(!now || hidden_write(1, "x", 1) == 1); }
        NOINLINE void buffered(int now) { REQUIRE(!now || (puts("y") >= 0 && !fflush(stdout))); }
        int main(void) {
            for (long i = 0; i < 5000000; i++) {
                direct(i % 100000 == 0);
                buffered(i % 100000 == 0);
            }
        }""")
    profile = record_with_run(program, options=["--mode=adaptive", "--with=io"]).profile
    assert not profile.find("main/direct").calls_exact
    assert profile.find("main/direct/write").calls == 50
    assert total(leaves_under(profile, "buffered"), "io_write_bytes") == 100


def test_a_wrapped_call_can_be_traced():
    run = record_with_run("dd", "if=/dev/zero", "of=out", "count=3", "status=none",
                          options=["--with", "io", "--trace", "write"])
    assert treeprof("report", "--view", "traces", run.file).stdout.count(" write ") == 3
    assert "matched no" not in run.stderr


def test_signals_interrupt_and_jump_out():
    profile = run_io("io_scenes.c", "signals").profile
    assert profile.find("main/signals/read/on_signal/nanosleep").metrics["sleep_ns"] > 25 * MS
    assert profile.find("main/signals/pause").calls == profile.find("main/signals/afterwards").calls
    assert not profile.process.dropped


@pytest.mark.parametrize("build", [Build("gcc"), Build("gcc", flags=("-fexceptions",)),
                                   Build("clang")], ids=str)
def test_cancellation_ends_the_call(build):
    profile = run_io("io_scenes.c", "cancellation", build=build).profile
    assert profile.find("cancelled/read").calls == profile.find("cancelled/clean_up").calls == 1
    assert "unended_spans" not in profile.process.dropped


@pytest.mark.parametrize("way", ["exact", "count", "cpu"])
def test_a_call_that_has_not_returned_counts(way):
    assert total(leaves_under(run_io("io_scenes.c", "unfinished", way=way).profile, "stuck"),
                 "io_wait_ns") > 190 * MS


@pytest.mark.parametrize("way", ["exact", "count"])
def test_reset_stop_and_fork(way):
    profile = run_io("io_scenes.c", "commands", way=way).profile
    assert sorted(total(process.nodes, "io_write_bytes") for process in profile.processes) == [3, 5]
    assert by_file(profile, "write_bytes") == {"pipe (fd 4)": 8}


def test_a_reused_descriptor_gets_its_new_name():
    run = run_io("io_scenes.c", "reuse")
    assert written_by_base_name(run.profile) == {
        "first": 1, "second": 2, "third": 3, "pipe (fd 5)": 4, "fifth\x1b": 5, "eventfd (fd 5)": 8}
    assert "\x1b" not in treeprof("report", "--view", "io", run.file).stdout


def test_the_number_of_names_is_bounded():
    written = by_file(run_io("io_scenes.c", "many").profile, "write_bytes")
    assert len(written) == 601 and written.total() == 2000
    assert written[f"{Path.cwd()}/0/[other files]"] == 500 and written["[others]"] == 901


def test_sockets_go_by_address():
    run = run_io("io_scenes.c", "sockets")
    v4, v6 = run.stdout.split()
    ends = [("TCP", f"127.0.0.1:{v4}"), ("Unix socket", "socket"), ("TCP", f"[::1]:{v6}")]
    ends = ends[:2] if v6 == "0" else ends
    assert by_file(run.profile, "read_bytes") == {f"{kind} server {at}": 3 for kind, at in ends}
    assert by_file(run.profile, "write_bytes").items() >= {
        f"{kind} to {at}": 3 for kind, at in ends}.items()


def test_views_and_exports_have_the_figures():
    run = run_io("io_calls.cpp", way="timeline")
    view = treeprof("report", "--view=io", "--focus=plain_calls", "--limit=0", run.file).stdout
    assert re.search(r"9\.18 KiB +/\S+/data\n", view) and "/text" not in view
    assert re.search(r" 7 +6\.84 KiB +write < plain_calls", view)
    folded = treeprof("export", "-f", "folded", "-m", "io_write_bytes", run.file).stdout
    assert re.search(r"plain_calls\S*;write 7000\n", folded)
    assert "io_read_bytes" in treeprof("export", "-f", "csv", run.file).stdout.splitlines()[0]
    assert treeprof("export", "-f", "chrome", run.file).stdout.count('"name":"fdatasync"') == 1
    plain = record(compile_program("shim/metrics/costs.c"))
    assert "--with io" in treeprof("report", "--view=io", plain.file, status=2).stderr


@pytest.mark.parametrize("case", [case for case in CASES if case.applies(Build(), "exact") and
                                  re.search("fork|exec|daemon|cancel|signal|libc|errno|small_stack",
                                            str(case))], ids=str)
def test_awkward_programs_run_as_they_do_alone(case):
    program = compile_program(case.source, flags=["-D_GNU_SOURCE", *case.words("flags")])
    alone = execute(program, status=None)
    preload = {"LD_PRELOAD": f"{SHIM} {BUILD / 'libtreeprof-io.so'}"}
    run = record(program, env=preload, status=alone.status, **{"with": "io"})
    assert run.stdout == alone.stdout and run.profile.nodes


def test_calls_count_with_the_rest_of_their_library():
    path = write(Path("modules"), Node("write", 3000, kind="wrapped", module="libc.so.6"),
                 Node("memcpy", 1000, kind="sampled", module="/lib/libc.so.6"))
    view = treeprof("report", "--view=modules", path).stdout
    assert re.findall(r"^ *(\S+)% .*libc.so.6", view, re.M) == ["100.0"]
