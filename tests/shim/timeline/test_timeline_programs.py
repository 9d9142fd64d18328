"""The timeline of awkward and of real programs agrees with their tree, also in Perfetto."""
from collections import Counter
from typing import Any

import pytest

from support.exports.readers import export, trace_processor
from support import Build, Profile, Recording, compile_program, execute, record
from support.case import CASES, Case
from support.real import DUKTAPE
from support.slices import Timeline


def calls_by_name(profile: Profile) -> Counter[str]:
    calls: Counter[str] = Counter()
    for node in profile.nodes:
        calls[node.name] += node.timed_calls
    return +calls


@pytest.mark.parametrize("case", [case for case in CASES if case.applies(Build(), "exact")],
                         ids=str)
def test_tree_cases_with_a_timeline(case: Case) -> None:
    def record_with_timeline(*command: Any, **settings: Any) -> Recording:
        run = record(*command, timeline=1, max_events=20_000, **settings)
        slices = Counter(each.name for each in Timeline(*run.files).slices)
        calls = calls_by_name(run.profile)
        assert slices["main"] >= calls["main"]
        # A thread that runs on at exit, or a handler that jumps, may be halfway through a hook.
        if len(run.profile.threads) == 1 and "signal" not in str(case):
            extra = {name for name in slices - calls
                     if any(node.calls for node in run.profile.named(name))}
            # Only inherited frames are extra, and the second half of a call that a stop cut.
            assert extra <= ({"main"} if "treeprof_stop" in case.source.read_text() else set())
            assert (calls - slices).total() == run.profile.process.dropped.get("timeline_calls", 0)
        return run

    case.check(Build(), "exact", run_plain=execute, run_recorded=record_with_timeline)


@pytest.mark.parametrize("clock", ["", "monotonic"])
def test_perfetto_shows_what_the_program_did(clock: str) -> None:
    run = record(compile_program("shim/timeline/scenes.c"), "marks", timeline=1, clock=clock)
    slices, rows, gauges, arrows = trace_processor(
        export("perfetto", run.file),
        "select name, category, depth from slice where name != 'treeprof run' order by ts, depth",
        "select extract_arg(arg_set_id, 'debug.rows') from slice where name = 'query' order by ts",
        "select value from counter join counter_track track on track.id = track_id "
        "where name = 'queue' order by ts",
        "select a.name, b.name from flow join slice a on a.id = slice_out "
        "join slice b on b.id = slice_in")
    query = [["query", "database", 2], ["leaf", "function", 3]]
    assert slices == [
        ["main", "function", 0], ["marks", "function", 1], *query, *query, ["produce", "span", 2],
        ["ready", "instant", 3], ["miss", "instant", 3], ["miss", "instant", 3],
        ["consumer", "function", 0], ["consume", "span", 1]]
    assert (rows, gauges, arrows) == ([[-1], [-2]], [[3], [1.5]], [["produce", "consume"]])


@pytest.mark.slow
@pytest.mark.xdist_group("duktape")
def test_duktape_throwing_errors_in_perfetto() -> None:
    run = record(DUKTAPE.compile(), 2, "errors", timeline=1)
    assert "timeline_calls" not in run.profile.process.dropped
    counts, main = trace_processor(
        export("perfetto", run.file),
        "select name, count(*) from slice where category = 'function' group by name",
        "select dur, thread_dur from slice where name = 'main'")
    assert dict(counts) == calls_by_name(run.profile)
    node = run.profile.find("main")
    assert main == [pytest.approx([node.wall_ns, node.cpu_ns], rel=0.02)]
