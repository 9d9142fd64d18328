"""--trace, --slowest and treeprof_on_trace."""
import re
import shutil
import signal
from pathlib import Path
from typing import Any

import pytest

from support import (Build, Recording, compile_program, compile_text, record, record_with_run,
                     treeprof)
from support.shim import each_build
from support.slices import Timeline

MS = 1_000_000
QUICK = f"handle_request({'lex emit ' * 10}reply(lex handle_request))"
SLOW = QUICK.replace("reply", "fetch reply")
SLOWEST_IDS = ["request-5", "request-105", "request-55"]


def server(build: Build = Build()) -> Path:
    return compile_program("shim/timeline/server.c", build=build)


def serve(*arguments: str | int, **settings: Any) -> Recording:
    return record(server(), *arguments, **{"trace": "handle_request", **settings})


def table(run: Recording, *options: str) -> list[str]:
    """Without the notes that follow it."""
    return treeprof("report", *options, run.file).stdout.split("\n\n")[0].splitlines()


def listed(run: Recording) -> list[str]:
    return table(run, "--view", "traces")[1:]


def listed_ids(run: Recording) -> list[str]:
    return re.findall(r"id=(\S+)", "\n".join(listed(run)))


@each_build
def test_each_outermost_call_is_a_trace(build: Build) -> None:
    run = record(server(build), 4, trace="handle_request")
    assert Timeline(run.file).outlines() == [" ".join([QUICK] * 4)]
    assert sorted(listed_ids(run)) == [f"request-{number}" for number in range(4)]
    assert run.profile.calls("between_requests") == 4 and run.profile.process.dropped == {}


def test_the_list_obeys_limit_and_width_and_names_filters() -> None:
    run = serve(4)
    first, more = table(run, "--view", "traces", "--limit", "1")[1:]
    assert first.split() == listed(run)[0].split()  # The other rows may widen a column.
    assert more == "and 3 more (--limit 0)"
    narrow = table(run, "--view", "traces", "--width", "66")[1]
    assert len(narrow) <= 66 and "id=request-" in narrow
    assert "filter" in treeprof("report", "--view=traces", "--focus=lex", run.file, status=2).stderr


def test_spans_and_several_names() -> None:
    run = record_with_run(server(), 2, options=["--trace", "reply", "--trace", "between_requests"])
    assert Timeline(run.file).outlines() == [
        " ".join(["reply(lex handle_request) between_requests"] * 2)]


@pytest.mark.parametrize("variant", ["one thread", "threads"])
def test_the_slowest_are_kept_whole(variant: str) -> None:
    run = serve(2000, variant, slowest=3)
    assert listed_ids(run) == SLOWEST_IDS
    timeline = Timeline(run.file)
    assert " ".join(timeline.outlines()) == " ".join([SLOW] * 3)
    assert len(timeline.phase("i")) == 3 and {track.name for track in timeline.tracks} == {"server"}
    assert run.profile.process.dropped["faster_traces"] == 1997
    assert "timeline_calls" not in run.profile.process.dropped
    assert run.profile.calls("emit") == 20_000


def test_the_slowest_stay_whole_beside_a_full_timeline() -> None:
    run = serve(5000, slowest=3, timeline=1, max_events=1000)
    assert listed_ids(run) == SLOWEST_IDS
    timeline = Timeline(run.file)
    assert [each.parent and each.parent.outline() for each in timeline.named("fetch")] == [SLOW] * 3
    assert timeline.only("main") and len(timeline.slices) <= 1000


def test_memory_does_not_grow_with_the_run() -> None:
    for requests in (2000, 50_000):
        serve(requests, slowest=5)
    short, long = map(int, re.findall(r"peak_bytes (\d+)", Path("notes.txt").read_text()))
    assert long - short < 512 << 10


def test_a_trace_past_the_cap_keeps_its_outline_and_leaves_room() -> None:
    run = serve(200, "huge", slowest=3, max_events=2000)
    assert listed_ids(run) == SLOWEST_IDS
    timeline = Timeline(run.file)
    huge, *others = (each.parent for each in timeline.named("fetch"))
    assert huge and 100 < len(huge.children) < 2000
    assert [each and each.outline() for each in others] == [SLOW] * 2
    made = 400_000 + 5 + 2 * 25
    assert run.profile.process.dropped["timeline_calls"] == made - len(timeline.slices)


def test_traces_survive_a_kill() -> None:
    run = serve(200, "killed", slowest=2, status=-signal.SIGKILL)
    assert listed_ids(run) == [*SLOWEST_IDS[:2], "request-150"]
    assert "(unfinished)" in listed(run)[2]
    assert Timeline(run.file).outlines() == [
        f"{SLOW} {SLOW} handle_request({' '.join(['lex emit'] * 10)})"]


def test_one_trace_prints_in_time_order_with_short_calls_merged() -> None:
    run = serve(10, slowest=2)
    lines = table(run, "--show-trace", "1")
    assert lines[0].startswith("Trace 1 of 2, on server")
    start = lines[1].index("calls") + 2
    assert [re.sub(r"  \(longest .*", "", line[start:]) for line in lines[2:]] == [
        "  1  handle_request  id=request-5",
        " 10    lex",
        " 10    emit",
        "  1    fetch",
        "  1      event cache miss",
        "  1    reply",
        "  1      lex",
        "  1      handle_request"]
    assert "no trace 3" in treeprof("report", "--show-trace", "3", run.file, status=2).stderr
    assert "id=request-5" in treeprof("report", run.file).stdout


def test_a_name_that_matches_nothing_gets_the_nearest() -> None:
    run = record_with_run(server(), 2, options=["--trace", "handel_request", "--trace", "lex"])
    warning = "--trace 'handel_request' matched no function or span that ran; " \
              "the nearest names are 'handle_request', "
    assert warning in " ".join(run.stderr.split()) and "'lex' matched" not in run.stderr


def test_no_such_warning_once_the_program_is_gone() -> None:
    program = Path(shutil.copy(server(), "server")).resolve()
    run = record(program, 200, "killed", trace="lex", slowest=1, status=-signal.SIGKILL)
    program.unlink()
    assert "matched no" not in treeprof("report", run.file).stdout and len(listed(run)) == 1


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name, traces", [
    ("web::Server::handle", 3), ("web::Server::handle(int)", 2), ("_ZN3web6Server6handleEi", 2),
    ("web::twice", 2), ("web::Server::operator()", 1), ("hidden", 1)])
def test_cplusplus_names(compiler: str, name: str, traces: int) -> None:
    run = record(compile_program("shim/timeline/overloads.cpp", build=Build(compiler)), trace=name)
    assert len(listed(run)) == traces
    assert "matched no" not in treeprof("report", run.file).stdout


def test_a_function_in_a_library_that_is_loaded_later() -> None:
    library = compile_program("shim/timeline/plugin.c", shared=True)
    host = compile_program("shim/timeline/plugin.c", flags=["-DHOST"])
    run = record(host, library, trace="plugin_run")
    assert Timeline(run.file).outlines() == [" ".join(["plugin_run(plugin_step)"] * 4)]


def test_a_library_function_whose_address_a_fixed_program_takes() -> None:
    library = compile_program("shim/timeline/plugin.c", shared=True)
    source = """void plugin_run(void);
                int main(void) { void (*volatile run)(void) = plugin_run; run(); }"""
    program = compile_text(source, flags=["-fno-pie", "-no-pie", "-xnone", library])
    assert Timeline(record(program, trace="plugin_run").file).outlines() == [
        "plugin_run(plugin_step)"]


def test_adaptive_mode_never_retires_a_traced_function() -> None:
    run = serve(6, "huge", mode="adaptive", trace="lex", slowest=1)
    assert run.profile.calls("lex") == 200_056


def stacks(text: str) -> list[tuple[str, int]]:
    return [(stack, int(ns)) for stack, ns in (line.rsplit(" ", 1) for line in text.splitlines())]


@pytest.mark.parametrize("settings", [{}, {"timeline": 1}, {"trace": "main", "slowest": 1}],
                         ids=str)
def test_a_callback_is_set_replaced_and_removed(settings: dict[str, Any]) -> None:
    run = record(compile_program("shim/timeline/callback.c"), **settings)
    first, second = (text.split("|") for text in run.stdout.split("\f")[:-1])
    assert first[:3] == ["first", "job", "-"] and second[:3] == ["second", "step", "load"]
    duration, cpu, graph, chart = int(first[3]), int(first[4]), stacks(first[5]), stacks(first[6])
    assert duration >= 29 * MS and cpu < 5 * MS
    assert sum(ns for _, ns in graph) == sum(ns for _, ns in chart) == duration
    step = "job;step [load]"
    assert [stack for stack, _ in graph] == ["job", step, f"{step};parse", f"{step};wait_for_disk"]
    assert [stack for stack, _ in chart if stack.count(";") == 2] == [
        f"{step};parse", f"{step};wait_for_disk", f"{step};parse"]
    assert dict(graph)[f"{step};wait_for_disk"] >= 29 * MS
    assert run.stderr.count("treeprof: trace") == 1 and "wait_for_disk" in run.stderr
    assert run.profile.calls("job") == 6 and not run.profile.named("in_callback")
    if not settings:
        treeprof("export", "--format", "chrome", run.file, status=2)


def test_callbacks_on_many_threads() -> None:
    run = record(compile_program("shim/timeline/callback.c"), 4)
    assert run.stdout == "2000\n" and run.profile.calls("job") == 2000


def test_count_mode_refuses_a_callback() -> None:
    run = record(compile_program("shim/timeline/callback.c"), mode="count")
    assert run.stdout == "Operation not supported\n"


def test_a_name_that_only_a_child_calls_gets_no_warning() -> None:
    program = compile_text("""#include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void request(void) {}
        int main(void) { if (fork() == 0) { request(); exit(0); } wait(0); }""")
    run = record_with_run(program, options=["--trace", "request", "--trace", "absent"])
    for text in run.stderr, treeprof("report", run.folder).stdout:
        assert "'request' matched no" not in text and "'absent' matched no" in text
