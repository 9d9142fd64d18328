"""Exports of the tree, each read by its real consumer."""
import csv
import json
import os
import pty
import random
import resource
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.exports import readers, samples
from support.exports.readers import export
from support.exports.samples import HOSTILE_NAMES, HOSTILE_WALL, SERVER_WALL
from support import (ROOT, SANITIZED, compile_program, load, record, require_module, require_tool,
                     treeprof)
from support.synthetic import (CALLS_INEXACT, ESTIMATED, Node, Process, Thread, with_checksum,
                               write, write_random)

pytestmark = pytest.mark.command

TREE_FORMATS = ["json", "csv", "folded", "svg", "html", "speedscope", "pprof", "callgrind", "dot"]
TIMELINE_FORMATS = ["perfetto", "chrome", "flamechart", "otlp", "csv --time-order",
                    "svg --time-order", "speedscope --time-order"]
EVERY_FORMAT = TREE_FORMATS + TIMELINE_FORMATS


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, strict=True))


def folded_lines(path):
    return dict((stack, int(weight)) for stack, weight in
                (line.rsplit(" ", 1) for line in path.read_text().splitlines()))


def test_json_has_the_documented_fields():
    profile = load(samples.server())
    process = profile.process
    assert (process.pid, process.rank, process.command, process.mode, process.sample) == (
        7, None, ["./app"], "exact", None)
    assert (process.complete, process.metadata, process.dropped) == (True, {"build": "42"}, {})
    assert profile.find("main/query[users]").data == {
        "id": 3, "parent": 0, "kind": "span", "name": "query", "module": "app", "file": "app.c",
        "line": 1, "module_path": "/bin/app", "file_path": "/src/app.c", "tag": "users",
        "calls": 3, "timed_calls": 3, "calls_exact": True, "samples": 0, "estimated": False,
        "lower_bound": False, "wall_ns": 400, "cpu_ns": 100, "wait_ns": 300, "self_wall_ns": 400,
        "self_cpu_ns": 100, "self_wait_ns": 300, "timed_wall_ns": 400, "min_ns": None,
        "max_ns": None, "overhead_ns": 0, "metrics": {"queue_ns": 0}, "counters": {},
        "records": [{"key": "path", "type": "string", "value": "a.db"},
                    {"key": "size", "type": "integer", "value": -3},
                    {"key": "ratio", "type": "double", "value": 0.1},
                    {"key": "key", "type": "bytes", "value": "0061"}]}
    parse = profile.find("main/parse")
    assert parse.counters == {"rows": 3}
    assert parse.metrics == {"queue_ns": 5, "p50_ns": pytest.approx(20, rel=0.1),
                             "p95_ns": pytest.approx(150, rel=0.1),
                             "p99_ns": pytest.approx(150, rel=0.1)}
    thread = process.thread("app")
    assert [(lock["name"], lock["role"], lock["wait_ns"]) for lock in thread.locks] == [
        ("table_lock", "waiter", 250)]
    assert [(line["node"], line["line"], line["wall_ns"]) for line in thread.lines] == [(3, 9, 400)]


def test_what_was_not_measured_is_null_or_empty():
    path = write(Path("a.treeprof"),
                 Process([Thread([Node("main", calls=2, flags=7)], fiber=True)], mode="count"))
    profile = load(path)
    main = profile.find("main")
    assert (profile.threads[0].kind, profile.threads[0].tid) == ("fiber", None)
    assert {value for key, value in main.data.items() if key.endswith("_ns")} == {None}
    assert (main.calls_exact, main.estimated, main.lower_bound) == (False, True, True)
    assert read_csv(export("csv", path))[0]["wall_ns"] == ""
    assert folded_lines(export("folded", path)) == {"main": 2}


def test_json_keeps_hostile_text():
    text = export("json", samples.hostile()).read_text()
    nodes = json.loads(text, parse_constant=pytest.fail)["processes"][0]["threads"][0]["nodes"]
    expected = [name if isinstance(name, str) else "bad \ufffd\ufffd bytes"
                for name in HOSTILE_NAMES]
    assert [node["name"] for node in nodes[1:len(expected) + 1]] == expected
    assert [node["tag"] for node in nodes[len(expected) + 1:]] == expected
    assert [record["value"] for record in nodes[1]["records"]] == ["nan", "-inf", 2**64 - 1]


def test_csv_has_a_row_for_each_node():
    rows = read_csv(export("csv", samples.server()))
    columns = ("thread", "name", "depth", "wall_ns", "self_wall_ns", "queue_ns", "counter:rows")
    assert [",".join(row[column] for column in columns) for row in rows] == [
        "app,main,0,800,100,0,0", "app,parse,1,300,200,5,3", "app,parse,2,100,100,0,4",
        "app,query,1,400,400,0,0", "pool,worker,0,200,50,0,0", "pool,parse,1,150,150,6,0"]
    assert json.loads(rows[3]["records"])[0]["value"] == "a.db"


@pytest.mark.parametrize("options", [[], ["--time-order"]])
def test_csv_has_no_formulas(options):
    rows = read_csv(export("csv", *options, samples.hostile()))
    assert "'=1+1" in [row["name"] for row in rows]
    for row in rows:
        assert None not in row and None not in row.values()
        assert not [cell for cell in [*row, *row.values()]
                    if cell.strip().startswith(tuple("=+-@"))]


def test_folded_in_flamegraph_pl():
    assert sorted(readers.flamegraph_pl(export("folded", samples.server()))) == [
        ("all", 1000), ("main", 800), ("parse", 100), ("parse", 150), ("parse", 300),
        ("query [users]", 400), ("worker", 200)]


def test_folded_follows_metric_threads_and_filters():
    path = samples.server()
    assert folded_lines(export("folded", "--metric", "rows", path)) == {
        "main;parse": 3, "main;parse;parse": 4}
    assert folded_lines(export("folded", "--threads", "--metric", "wait", path)) == {
        "app (tid 7);main;query [users]": 300}
    assert folded_lines(export("folded", "--focus", "worker", "--hide", "parse", path)) == {
        "worker": 200}


@pytest.mark.parametrize("format_name", ["folded", "flamechart"])
def test_folded_keeps_hostile_names_whole(format_name):
    frames = readers.flamegraph_pl(export(format_name, samples.hostile()))
    widths = sorted(width for _, width in frames)
    assert widths == [100] * 2 * len(HOSTILE_NAMES) + [HOSTILE_WALL] * 2
    assert {"a:b", "worker_7", "_note", "hint-[k]"} <= {name for name, _ in frames}


def test_svg_draws_frames_to_scale_inside_their_callers():
    picture = ElementTree.parse(export("svg", samples.server()))
    boxes = [(group.get("data-name"), *(float(group[1].get(key)) for key in ("x", "y", "width")))
             for group in picture.iter(readers.SVG + "g") if group.get("data-name")]
    _, left, top, whole = boxes[0]
    assert sorted((round((y - top) / 17), round((x - left) / whole * 1000),
                   round(width / whole * 1000), name) for name, x, y, width in boxes) == [
        (0, 0, 1000, "all"), (1, 0, 800, "main"), (1, 800, 200, "worker"),
        (2, 0, 400, "query [users]"), (2, 400, 300, "parse"), (2, 800, 150, "parse"),
        (3, 400, 100, "parse")]


@pytest.mark.parametrize("options", [[], ["--time-order"]])
def test_svg_keeps_hostile_names_as_text(options):
    text = export("svg", *options, samples.hostile()).read_bytes()
    tags = [item.tag.removeprefix(readers.SVG) for item in ElementTree.fromstring(text).iter()]
    assert set(tags) == {"svg", "style", "rect", "text", "g", "title", "script"}
    assert tags.count("script") == 1
    assert any(title.startswith(HOSTILE_NAMES[0]) for title in readers.svg_titles(text))


@pytest.mark.parametrize("options", [[], ["--time-order"]])
def test_speedscope_fits_its_schema(options):
    schema = json.loads((readers.speedscope_release() / "file-format-schema.json").read_text())
    document = json.loads(export("speedscope", *options, samples.hostile()).read_text())
    require_module("jsonschema").validate(document, schema)
    assert [profile["endValue"] for profile in document["profiles"]] == [HOSTILE_WALL]


def test_pprof_has_every_metric():
    path = export("pprof", samples.server())
    assert readers.pprof_top(path, "wall") == SERVER_WALL
    assert readers.pprof_top(path, "wait") == {"query [users]": (300, 300), "main": (0, 300)}
    assert readers.pprof_top(path, "calls")["parse"] == (7, 7)
    assert readers.pprof_top(path, "queue_ns")["parse"] == (11, 11)
    assert readers.pprof_top(path, "rows")["main"] == (0, 7)
    assert "pool (tid 8)" in readers.pprof(path, "-tags")
    assert "Type: cpu" in readers.pprof(export("pprof", "-m", "cpu", samples.server()), "-top")


def test_pprof_with_hostile_names():
    functions = readers.pprof_top(export("pprof", samples.hostile()), "wall")
    assert sum(own for own, _ in functions.values()) == HOSTILE_WALL
    assert functions[HOSTILE_NAMES[0]] == (100, 100)


def test_callgrind_has_every_metric():
    path = export("callgrind", samples.server())
    assert readers.callgrind_annotate(path, "WallNs") == {
        "PROGRAM TOTALS": 1000, "parse": 450, "query": 400, "main": 100, "worker": 50}
    inclusive = readers.callgrind_annotate(path, "WallNs", "--inclusive=yes")
    assert (inclusive["main"], inclusive["worker"], inclusive["query"]) == (800, 200, 400)
    assert readers.callgrind_annotate(path, "QueueNs")["parse"] == 11
    assert readers.callgrind_annotate(path, "Calls")["parse"] == 7


def test_callgrind_with_hostile_names_and_a_callee_without_calls():
    costs = readers.callgrind_annotate(export("callgrind", samples.hostile()), "WallNs")
    assert costs.pop("PROGRAM TOTALS") == sum(costs.values()) == HOSTILE_WALL
    path = write(Path("a.treeprof"), Node("main", 1, children=[Node("sampled", 9, calls=0)]))
    assert readers.callgrind_annotate(export("callgrind", path), "WallNs")["main"] == 1


def test_callgrind_annotate_in_the_source_folder():
    file = str(Path("a.c").resolve())
    path = write(Path("a.treeprof"), Node("main", 1, file=file, children=[
        Node("far", 2, children=[Node("farther", 4)]), Node("near", 8, file=file)]))
    assert readers.callgrind_annotate(export("callgrind", path), "WallNs", "--inclusive=yes") == {
        "PROGRAM TOTALS": 15, "a.c:main": 15, "a.c:near": 8, "far": 6, "farther": 4}


def test_dot_is_the_call_graph():
    graph = readers.graphviz(export("dot", samples.server()))
    names = [box["label"].split("\\n")[0] for box in graph["objects"]]
    assert {name: (int(box["self"]), int(box["total"]))
            for name, box in zip(names, graph["objects"])} == {
                name.split()[0]: costs for name, costs in SERVER_WALL.items()}
    assert {(names[edge["tail"]], names[edge["head"]], int(edge["total"]))
            for edge in graph["edges"]} == {("main", "parse", 300), ("parse", "parse", 100),
                                            ("main", "query", 400), ("worker", "parse", 150)}
    pruned = readers.graphviz(export("dot", "--hide-below", "30", samples.server()))
    assert len(pruned["objects"]) == 3 and "left out: 1" in pruned["label"]


@pytest.mark.parametrize("form", ["dot", "svg"])
def test_pictures_mark_times_as_estimates_and_calls_as_bounds(form):
    path = write(Path("a.treeprof"), Node("main", 10, children=[
        Node("hot", 90, calls=1024, flags=CALLS_INEXACT | ESTIMATED)]))
    assert "self ~90 ns" in treeprof("export", "-f", form, path).stdout
    calls = treeprof("export", "-f", form, "-m", "calls", path).stdout
    assert "≥ 1,025" in calls and "self ≥ 1,024" in calls and "~1,024" not in calls


def test_an_export_of_cpu_samples_says_that_it_has_no_wait():
    path = write(Path("a.treeprof"), Process([Thread([Node("main", 10)])], sample="cpu"))
    assert "see no wait" in treeprof("export", "-f", "folded", path).stderr


def test_dot_keeps_hostile_names_as_text():
    path = export("dot", "--full-names", samples.hostile())
    picture = ElementTree.fromstring(readers.read_quietly(require_tool("dot"), "-Tsvg", path))
    assert set(HOSTILE_NAMES[:10]) <= {text.text for text in picture.iter(readers.SVG + "text")}


def test_totals_agree_with_the_report():
    real = record(compile_program(ROOT / "examples/demo.c")).file
    generated = write_random(Path("random.treeprof"), 900, seed=3, threads=3)
    for path, metric in ((real, "wall"), (real, "wait"), (generated, "cpu")):
        total = sum(root.data[f"{metric}_ns"] for root in load(path).roots)
        drawn = readers.svg_titles(export("svg", "--metric", metric, path).read_bytes())[0]
        assert drawn.removeprefix("all (").split(",")[0] in treeprof("report", "--metric", metric,
                                                                     path).stdout
        chosen = ("--metric", metric, path)
        profiles = json.loads(export("speedscope", *chosen).read_text())["profiles"]
        assert [total] * 6 == [
            sum(int(row[f"self_{metric}_ns"]) for row in read_csv(export("csv", path))),
            dict(readers.flamegraph_pl(export("folded", *chosen)))["all"],
            sum(sum(profile["weights"]) for profile in profiles),
            sum(own for own, _ in readers.pprof_top(export("pprof", path), metric).values()),
            readers.callgrind_annotate(export("callgrind", path), f"{metric.title()}Ns")[
                "PROGRAM TOTALS"],
            sum(int(line.split("self=")[1].rstrip("];")) for line in
                export("dot", "--hide-below", "0", *chosen).read_text().splitlines()
                if "self=" in line)]


@pytest.mark.parametrize("form", sorted(set(EVERY_FORMAT) - {"pprof", "perfetto"}))
def test_text_is_valid_and_safe_on_a_terminal(form):
    text = export(*form.split(), samples.hostile()).read_bytes().decode()
    assert "bad \ufffd\ufffd bytes" in text
    assert not set(text) & set("\x1b\x9b\r\0")


def test_a_very_deep_path_needs_no_stack():
    def limit_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << (21 if SANITIZED else 19),) * 2)

    path = samples.deep(100_000)
    for form in EVERY_FORMAT:
        output = treeprof("export", "-f", *form.split(), path, preexec_fn=limit_stack).stdout_bytes
        assert output
        if form in ("folded", "flamechart"):
            assert output == b";".join([b"down"] * 100_000) + b" 5\n"


@pytest.mark.parametrize("format_name", TREE_FORMATS)
def test_a_profile_without_nodes(format_name):
    path = export(format_name, write(Path("a.treeprof"), Process([Thread([])])))
    assert bool(path.read_bytes()) == (format_name != "folded")


def test_losses_are_reported_where_the_format_has_no_place_for_them():
    path = write(Path("a.treeprof"), Process([Thread([Node("main", 1)])], warnings=["No names."],
                                             dropped={"widgets": 1234}))
    result = treeprof("export", "-f", "folded", path)
    assert result.stdout == "main 1\n"
    assert "No names." in result.stderr and "1,234 widgets" in result.stderr


@pytest.mark.parametrize("arguments, cause", [
    ("", "--format"), ("-f pdf", "unknown format 'pdf'"), ("-f svg --metric joules", "joules"),
    ("-f svg --metric p95_ns", "does not add up"), ("-f svg --focus (", "("),
    ("-f pprof --time-order", "time order"), ("-f svg --sideways", "sideways"),
    ("-f svg absent.treeprof", "absent.treeprof"),
    *((f"-f {form}", "--timeline") for form in TIMELINE_FORMATS)])
def test_bad_input_leaves_the_output_as_it_was(arguments, cause):
    Path("out").write_text("old")
    result = treeprof("export", "-o", "out", *arguments.split(), samples.server(), status=2)
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert Path("out").read_text() == "old"


def test_a_document_never_replaces_a_profile():
    path = write(Path("a.treeprof"), Node("main", 1))
    before = path.read_bytes()
    for arguments in (["export", "-f", "html"], ["diff", "-f", "json", path, path]):
        assert "it is a profile" in treeprof(*arguments, "-o", path, status=2).stderr
    assert path.read_bytes() == before


def test_a_damaged_file_that_still_opens_is_exported_without_a_crash():
    chance = random.Random(1)
    sound, opened = samples.timeline().read_bytes(), 0
    for form in EVERY_FORMAT * 8:
        damaged = bytearray(sound)
        for _ in range(3):
            damaged[chance.randrange(len(sound) // 3, len(sound))] = chance.choice([0, 1, 2, 255])
        Path("damaged.treeprof").write_bytes(with_checksum(damaged))
        status = treeprof("export", "-f", *form.split(), "damaged.treeprof", status=None).status
        assert status in (0, 2)
        opened += status == 0
    assert opened > 10


def test_a_failed_write_is_an_error():
    path = samples.timeline()
    with open("/dev/full", "wb") as full:
        for form in EVERY_FORMAT:
            result = treeprof("export", "-f", *form.split(), path, stdout=full, status=2)
            assert "No space left" in result.stderr


def test_a_binary_format_is_not_written_to_a_terminal():
    terminal = pty.openpty()
    result = treeprof("export", "-f", "pprof", samples.server(), stdout=terminal[1], status=2)
    for end in terminal:
        os.close(end)
    assert "-o FILE" in result.stderr
