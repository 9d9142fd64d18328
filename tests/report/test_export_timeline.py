"""Exports of the timeline, each read by its real consumer."""
import csv
import json
from pathlib import Path

import pytest

from support.exports import readers, samples
from support.exports.readers import export, trace_processor
from support.exports.samples import HOSTILE_NAMES
from support import treeprof
from support.synthetic import Event, Node, Process, Thread, write

pytestmark = pytest.mark.command
traces = pytest.mark.parametrize("format_name", ["perfetto", "chrome"])

THREAD_SLICES = ("slice join thread_track on slice.track_id = thread_track.id "
                 "join thread using (utid) join process using (upid)")


@traces
def test_trace_processor_reads_everything(format_name):
    end = "id" if format_name == "perfetto" else "parent_id"  # Chrome's arrows join instants.
    slices, arguments, gauges, arrows = trace_processor(
        export(format_name, samples.timeline()),
        "select process.name, thread.name, slice.name, category, ts, dur, depth, thread_dur "
        f"from {THREAD_SLICES} where slice.name != 'flow' order by ts, depth",
        "select slice.name, ts, substr(key, instr(key, '.') + 1), display_value from slice "
        "join args using (arg_set_id) where key glob 'debug.*' or key glob 'args.*'",
        "select name, ts, value from counter join process_counter_track track "
        "on track_id = track.id",
        "select a.name, a.ts, b.name, b.ts from flow "
        f"join slice a on a.id = (select {end} from slice where id = slice_out) "
        f"join slice b on b.id = (select {end} from slice where id = slice_in)")
    assert slices == [
        ["app", "fiber task", "serve", "function", 900, 800, 0, 50],
        ["app", "app", "main", "function", 1000, 1000, 0, 700],
        ["app", "app", "request", "db", 1000, 500, 1, 400],
        ["app", "app", "lex", "function", 1000, 300, 2, 300],
        ["app", "app", "miss", "instant", 1550, 0, 1, None],
        ["app", "app", "request", "span", 1600, 200, 1, 100],
        ["app", "fiber task", "serve", "function", 1850, 150, 0, 150]]
    for argument in (["request", 1000, "tag", "5"], ["request", 1000, "path", "a.db"],
                     ["request", 1000, "path#2", "b.db"], ["miss", 1550, "tag", "3"],
                     ["serve", 1850, "unfinished", "1"]):
        assert argument in arguments
    assert gauges == [["queue" if format_name == "perfetto" else "queue jobs", 1560, 2.5]]
    assert arrows == [["request", 1000, "serve", 900]]
    if format_name == "perfetto":
        assert ["treeprof run", 0, "metadata_build", "42"] in arguments


@traces
def test_trace_with_hostile_names(format_name):
    names, = trace_processor(export(format_name, samples.hostile()),
                             "select name from slice where dur = 100 order by ts")
    assert [name for name, in names] == [
        name if isinstance(name, str) else "bad \ufffd\ufffd bytes" for name in HOSTILE_NAMES
    ] + ["tagged"] * len(HOSTILE_NAMES)


@traces
def test_processes_share_an_axis_and_stay_apart(format_name):
    def process(name, start, late_ns, host):
        node = Node(name, 10)
        return Process([Thread([node], tid=7, events=[Event(start, 10, 10, node)])], pid=7,
                       host=host, command=[name], started=10**18 + late_ns)

    # On one host the monotonic clock decides, and between hosts the time of day.
    path = write(Path("a.treeprof"), process("first", 100, 0, "a"), process("execed", 300, 55, "a"),
                 process("remote", 100, 5000, "b"))
    rows, = trace_processor(export(format_name, path),
                            f"select slice.name, ts, upid from {THREAD_SLICES} order by ts")
    assert [row[:2] for row in rows] == [["first", 100], ["execed", 300], ["remote", 5100]]
    assert len({row[2] for row in rows}) == 3


def test_flamechart_is_in_time_order():
    assert export("flamechart", samples.timeline()).read_text().splitlines() == [
        "app (tid 7);main;request [5];lex 300", "app (tid 7);main;request [5] 200",
        "app (tid 7);main 100", "app (tid 7);main;request [5] 200", "app (tid 7);main 200",
        "fiber task;serve 800", "fiber task;[idle] 150", "fiber task;serve 150"]


def test_flamechart_merges_only_neighbours():
    a, b = Node("a"), Node("b")
    events = [Event(0, 5, 5, a), Event(5, 5, 5, a), Event(10, 1, 1, b), Event(11, 2, 2, a)]
    path = write(Path("a.treeprof"), Thread([a, b], events=events))
    assert export("flamechart", path).read_text() == "a 10\nb 1\na 2\n"


def test_csv_in_time_order():
    rows = list(csv.DictReader(export("csv", "--time-order", samples.timeline()).open()))
    columns = ("kind", "name", "depth", "start_ns", "wall_ns", "cpu_ns", "value")
    assert [",".join(row[column] for column in columns) for row in rows[:7]] == [
        "call,main,0,1000,1000,700,", "call,request,1,1000,500,400,", "call,lex,2,1000,300,300,",
        "flow,flow,2,1340,,,9", "instant,miss,1,1550,,,", "gauge,queue,1,1560,,,2.5",
        "call,request,1,1600,200,100,"]
    assert json.loads(rows[1]["arguments"]) == {
        "tag": 5, "path": "a.db", "path#2": "b.db", "category": "db"}


def test_svg_in_time_order():
    titles = readers.svg_titles(export("svg", "--time-order", samples.timeline()).read_bytes())
    assert [title.split("\n")[0] for title in titles] == [
        "app (tid 7)", "main (1.00 us)", "request [5] (500 ns)", "lex (300 ns)",
        "request [5] (200 ns)", "fiber task", "serve (800 ns)", "serve (150 ns, unfinished)"]


def test_otlp_makes_a_trace_of_each_traced_or_outermost_call():
    spans = readers.otlp_spans(export("otlp", samples.timeline()))
    lex, first, second, main = spans[:4]
    assert [span["name"] for span in spans] == [
        "lex", "request", "request", "main", "serve", "serve"]
    assert len({span["traceId"] for span in spans}) == 5
    assert (lex["traceId"], lex["parentSpanId"]) == (first["traceId"], first["spanId"])
    assert "parentSpanId" not in first
    assert (second["startTimeUnixNano"], second["endTimeUnixNano"]) == (
        "1700000000000001600", "1700000000000001800")
    attributes = {pair["key"]: pair["value"] for pair in first["attributes"]}
    assert attributes["treeprof.cpu_ns"] == {"intValue": "400"}
    assert attributes["path#2"] == {"stringValue": "b.db"}
    assert [event["name"] for event in main["events"]] == ["miss", "queue"]


def test_otlp_with_hostile_names_and_many_spans():
    assert len(readers.otlp_spans(export("otlp", samples.hostile()))) == 1 + 2 * len(HOSTILE_NAMES)
    path = export("otlp", samples.deep(8000))
    assert len(readers.otlp_spans(path)) == 8000 and path.read_text().count("\n") == 3


def test_otlp_keeps_lines_short_whatever_one_call_holds():
    main = Node("\x01" * 400_000, 50_000)
    events = [Event(0, 50_000, 50_000, main)]
    events += [Event(0, parent=0, kind="record", name=f"key{n}", value="v" * 5000)
               for n in range(300)]
    events += [Event(n, parent=0, kind="instant", name="tick", value=1) for n in range(30_000)]
    process = Process([Thread([main], events=events)], metadata={"huge": "m" * 2**20, "small": "s"})
    path = export("otlp", write(Path("p.treeprof"), process))
    call, *more = readers.otlp_spans(path)
    assert len(call["attributes"]) + call["droppedAttributesCount"] == 2 + 300
    assert {(span["name"], span["parentSpanId"]) for span in more} == {
        ("[more events]", call["spanId"])}
    assert sum(len(span["events"]) for span in (call, *more)) == 30_000
    resource = json.loads(path.read_text().partition("\n")[0])["resourceSpans"][0]["resource"]
    assert resource["droppedAttributesCount"] == 1 and "small" in str(resource)


def test_a_timeline_has_no_other_axis():
    result = treeprof("export", "-f", "flamechart", "-m", "calls", samples.timeline(), status=2)
    assert "wall time" in result.stderr
