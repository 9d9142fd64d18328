"""The text views, on profiles whose figures the tests choose."""
import random
import re
from pathlib import Path

import pytest

from support import treeprof
from support.synthetic import (CALLS_INEXACT, ESTIMATED, LOWER_BOUND, Lock, Node, Process, Thread,
                               write)
from support.text import parse_table, shown_on_terminal

pytestmark = pytest.mark.command

MS = 10**6
FILE = Path("a.treeprof")


def report(*options, **how):
    return treeprof("report", FILE, *options, **how).stdout


def table(*options, name="function", text=None):
    """{name: {column: cell}} of the table with this name column. Names keep their indent."""
    return dict(parse_table(text or report(*options), name))


def column(title, *options, **how):
    return [(label, cells[title]) for label, cells in table(*options, **how).items()]


def on_terminal(*options, **variables):
    return shown_on_terminal("report", FILE, *options, **variables)


@pytest.fixture(autouse=True)
def usual_profile(own_folder):
    write(FILE, Node("main", 4 * MS, children=[
        Node("setup", 2 * MS, file="/src/io.c", line=7),
        Node("work", 23 * MS, wait=3 * MS, calls=2, min=40 * MS, max=53 * MS, children=[
            Node("read", 60 * MS, wait=50 * MS, calls=1500, file="/src/io.c", module="/lib/io.so"),
            Node("work", 10 * MS, calls=5)]),
        Node("log", 600_000, calls=3),
        Node("bye", 400_000)]))


def test_tree():
    rows = table()
    assert list(rows) == ["main", "  work", "    read", "    work", "  setup", "  [2 under 1%]"]
    assert [rows["  work"][title] for title in ("%", "total", "self", "cpu", "wait", "calls")] == [
        "93.0%", "93.0 ms", "23.0 ms", "40.0 ms", "53.0 ms", "2"]
    assert rows["    read"]["calls"] == "1,500"
    assert (rows["  [2 under 1%]"]["total"], rows["  [2 under 1%]"]["calls"]) == ("1.00 ms", "4")
    assert re.search(r"setup +io\.c:7", report())
    assert "wall 100 ms = cpu 47.0 ms + wait 53.0 ms, 1,513 calls" in report()


def test_tree_options():
    assert list(table("--sort", "call", "--depth", 2, "--hide-below", 0)) == [
        "main", "  setup", "  work", "  log", "  bye"]
    assert list(table("--sort", "self", "--focus", "setup|read|log", "--hide-below", 0)) == [
        "read", "setup", "log"]
    assert column("total", "--limit", 2) == [
        ("main", "100 ms"), ("  work", "93.0 ms"), ("    [2 more]", "70.0 ms"),
        ("  [3 more]", "3.00 ms")]
    assert table("--percent", " Parent")["    read"]["%"] == "64.5%"
    rows = table("--self-rows")
    assert [rows[name]["total"] for name in ("main", "  [self]", "    [self]")] == [
        "100 ms", "4.00 ms", "23.0 ms"]
    assert [table("--per-call")["  work"][title] for title in ("shortest", "average", "longest")
            ] == ["40.0 ms", "46.5 ms", "53.0 ms"]
    assert column("total", "--metric=CPU", "--depth=2")[:2] == [
        ("main", "47.0 ms"), ("  work", "40.0 ms")]


def test_filters():
    assert column("self", "--hide", "^work$")[:2] == [("main", "37.0 ms"), ("  read", "60.0 ms")]
    assert column("%", "--focus", "work") == [
        ("work", "100.0%"), ("  read", "64.5%"), ("  work", "10.8%")]
    assert list(table("--focus-file", r"io\.c$")) == ["read", "setup"]
    assert table("--hide-module", "io.so")["  work"]["self"] == "83.0 ms"
    assert column("total", "--hide", "main", "--depth", 1)[:2] == [
        ("work", "93.0 ms"), ("[hidden]", "4.00 ms")]
    folded = table("--fold-recursion")
    assert "    work" not in folded
    assert [folded["  work"][title] for title in ("total", "self", "calls")] == [
        "93.0 ms", "33.0 ms", "7"]
    assert "Nothing to show" in report("--focus", "absent")


def test_folding_mutual_recursion_marks_the_function_between():
    write(FILE, Node("a", MS, children=[Node("b", MS, children=[Node("a", 8 * MS)])]))
    assert column("total", "--fold-recursion") == [("a", "10.0 ms"), ("  b", "≥ 1.00 ms")]


def test_lists():
    flat = table("--view", "flat")
    assert list(flat) == ["read", "work", "main", "setup", "[2 more]"]
    assert [flat["work"][title] for title in ("self", "total", "calls", "self wait")] == [
        "33.0 ms", "93.0 ms", "7", "3.00 ms"]
    assert list(table("--view", "flat", "--sort", "total", "--limit", 2)) == [
        "main", "work", "[4 more]"]
    assert column("self", "--view", "files", name="file") == [
        ("/src/io.c", "62.0 ms"), ("/src/app.c", "38.0 ms")]
    assert column("total", "--view", "modules", name="module") == [
        ("/lib/io.so", "60.0 ms"), ("/bin/app", "100 ms")]
    assert list(table("--view", "leaves", name="function < callers")) == [
        "read < work < main", "work < work < main", "setup < main", "[2 more]"]
    assert column("total", "--rollup", "I/O=re, log", "--rollup", "all=wo,re", name="rollup") == [
        ("I/O", "60.6 ms"), ("all", "93.0 ms")]


def test_callers_and_callees():
    assert column("total", "--function", "work", name="called by") == [
        ("main", "93.0 ms"), ("work", "10.0 ms")]
    assert column("calls", "--function", "work", name="calls to") == [
        ("read", "1,500"), ("work", "5")]


@pytest.mark.parametrize("seed", range(5))
def test_flat_totals_count_recursion_once(seed):
    chance = random.Random(seed)
    totals = {}

    def grow(name, path):
        calls, path = chance.randint(1, 999), path + [name]
        for function in set(path):
            totals[function] = totals.get(function, 0) + calls
        names = chance.sample("abcdef", chance.randint(len(path) < 3, 3) * (len(path) < 7))
        return Node(name, calls=calls, children=[grow(child, path) for child in names])

    write(FILE, Thread([grow("a", [])]), Thread([grow("b", []), grow("a", [])]))
    assert dict(column("total", "--view=flat", "--metric=calls", "--hide-below=0")) == {
        name: f"{total:,}" for name, total in totals.items()}


def test_threads_merge_by_name_and_static_functions_stay_apart():
    write(FILE,
          Process([Thread([Node("f", 3 * MS, address=16), Node("f", MS, file="/src/b.c")])]),
          Process([Thread([Node("f", 4 * MS, address=32, module="/other/app")], "worker", 7),
                   Thread([Node("g", 2 * MS)], "parser", fiber=True)]))
    assert re.findall(r"(\S+ ms) +\S+ ms +\S+ ms +0 +(\d) +f ", report()) == [
        ("7.00 ms", "2"), ("1.00 ms", "1")]
    assert re.findall(r"== (.*) in app", report("--threads")) == [
        "app (tid 100)", "worker (tid 7)", "fiber parser"]


def test_annotations():
    write(FILE, Node("main", MS, counters={"rows": 3}, children=[
        Node("query", 5 * MS, kind="span", tag="users", calls=100, timed_calls=10,
             untimed_wall=2 * MS, children=[Node("scan", 4 * MS, counters={"rows": 7})],
             records=[("path", "a.db"), ("id", bytearray(b"\0\xff")), ("ratio", 0.1),
                      *[("n", -n) for n in range(7)]])]))
    text = report()
    for line in ("rows: 3 own, 10 in subtree", "query [users]", 'path = "a.db"', "id = 00ff",
                 "ratio = 0.1\n", "and 2 more",
                 "timed 10 of 100 entries: 7.00 ms; estimate for all: ~70.0 ms"):
        assert line in text
    assert table()["main"]["total"] == "10.0 ms"
    assert "n = -6" in report("--all-records")
    assert table("--metric", "rows")["main"]["total"] == "10"
    assert "rows: 10 own, 10 in subtree" in report("--hide", "query|scan")


@pytest.mark.parametrize("view", ["tree", "flat", "leaves"])
def test_a_rarely_timed_span_is_judged_by_its_estimate(view):
    write(FILE, Node("main", 999 * MS, children=[Node("loop", children=[
        Node("often", MS, kind="span", calls=500, timed_calls=1),
        Node("seldom", 1000, kind="span", calls=500, timed_calls=1)])]))
    text = report("--view", view)
    assert "estimate for all: ~500 ms" in text and "seldom" not in text


@pytest.mark.parametrize("sample, wait, ending", [("cpu", 0, "\n"), ("wall", 3, ", other 1.00 ms")])
def test_sampled_wait_is_not_shown_twice(sample, wait, ending):
    write(FILE, Process([Thread([Node("f", MS, metrics={"lock_wait_ns": 2 * MS}, children=[
        Node("futex", 3 * MS, wait=wait * MS, kind="sampled")])])], sample=sample))
    assert f"Wait: lock 2.00 ms{ending}" in report()
    assert "other" not in table()["f"]


def test_metric_has_the_same_letter_as_in_other_commands():
    write(FILE, Node("main", MS))
    assert report("-m", "calls") == report("--metric", "calls") != report()


@pytest.mark.parametrize("view", ["tree", "flat"])
def test_sums_of_calls_are_lower_bounds_once_a_function_is_retired(view):
    write(FILE, Node("main", children=[Node("hot", calls=1024, flags=CALLS_INEXACT),
                                       Node("late", calls=100)]))
    rows = {name.strip(): row for name, row in table("--metric=calls", "--view", view).items()}
    assert [(rows[name]["total"], rows[name]["calls"]) for name in ("main", "late")] == [
        ("≥ 1,125", "1"), ("≥ 100", "100")]


def test_cpu_samples_do_not_show_a_wait_of_zero():
    node = Node("f", MS, kind="sampled", samples=1, flags=ESTIMATED)
    write(FILE, Process([Thread([node])], sample="cpu"))
    assert "Total: cpu ~1.00 ms (wait is not sampled)" in report() and "wait" not in table()["f"]
    assert "no metric 'wait'" in treeprof("diff", "-m", "wait", FILE, FILE, status=2).stderr


def test_no_average_where_the_total_is_not_the_sum_of_the_calls():
    write(FILE, Node("main", children=[
        Node("walk", MS, min=9 * MS, max=9 * MS, children=[
            Node("walk", 8 * MS, min=8 * MS, max=8 * MS)]),
        Node("deep", 6 * MS, calls=3, min=3 * MS, max=6 * MS, flags=LOWER_BOUND)], min=15 * MS))
    assert dict(column("average", "--per-call", "--fold-recursion")) == {
        "main": "15.0 ms", "  walk": None, "  deep": None}


@pytest.mark.parametrize("pasted, total", [("get(int*)", "1.00 ms"), ("B::operator[]", "2.00 ms"),
                                           ("main::{lambda#1}::operator()", "4.00 ms")])
def test_a_pasted_name_matches_itself(pasted, total):
    write(FILE, Node("main", children=[
        Node("get(int*)", MS), Node("getint()", 8 * MS), Node("B::operator[](int)", 2 * MS),
        Node("main::{lambda()#1}::operator()() const", 4 * MS)]))
    assert [cell for _, cell in column("total", "--focus", pasted)] == [total]


def test_marks_and_notes():
    write(FILE, Process([Thread([Node("main", MS, flags=LOWER_BOUND, children=[
        Node("tiny", 5 * MS, calls=1024, flags=CALLS_INEXACT | ESTIMATED),
        Node("inflate", 2 * MS, calls=0, samples=2, kind="sampled", flags=ESTIMATED)])])],
        mode="adaptive", complete=False, peak_rss=3 << 20, dropped={"novelties": 1234},
        warnings=["libz.so has changed."], metadata={"branch": "main"}))
    rows = table()
    assert (rows["main"]["total"], rows["main"]["self"]) == ("≥ 8.00 ms", "1.00 ms")
    assert (rows["  tiny"]["calls"], rows["  tiny"]["self"]) == ("≥ 1,024", "~5.00 ms")
    assert (rows["  inflate"]["calls"], rows["  inflate"]["samples"]) == (None, "2")
    for words in ("peak memory 3.00 MiB", "branch=main", "Incomplete", "1,234 novelties",
                  "Warning: libz.so has changed.", "≥ marks", "~ marks"):
        assert words in report()


@pytest.mark.parametrize("count, words", [(1, "1 sample has only part of its stack"),
                                          (2000, "2,000 samples have only part of their stack")])
def test_dropped_counts_agree_in_number(count, words):
    write(FILE, Process([Thread([Node("main", MS)])], dropped={"truncated_stacks": count}))
    assert words in report()


@pytest.mark.parametrize("overhead, wait, advised", [(8, 0, True), (2, 0, False), (3, 0, True),
                                                     (8, 990, True)])
def test_hook_cost(overhead, wait, advised):
    write(FILE, Node("main", (1 + wait) * MS, wait=wait * MS,
                     children=[Node("tiny", 9 * MS, overhead=overhead * MS)]))
    text = report("--hide-below", 0)
    assert f"hooks took about {overhead}.00 ms" in text
    assert table(text=text)["  tiny"]["self"] == ("!9.00 ms" if overhead > 2 else "9.00 ms")
    ending = "".join(text.splitlines()[-2:])
    assert ("--mode adaptive" in ending and "treeprof suggest" in ending) == advised


@pytest.mark.parametrize("functions, blamed", [(40, True), (4, False)])
def test_a_build_with_many_tiny_functions_is_blamed(functions, blamed):
    tiny = [Node(f"f{i}", MS, calls=5000, overhead=MS * 2 // 3) for i in range(functions)]
    write(FILE, Node("main", MS, children=tiny))
    assert ("The build itself" in report()) == blamed
    assert "treeprof flags --lean" in report()


def test_count_mode_shows_no_times():
    write(FILE, Process([Thread([Node("main", children=[Node("f", calls=9)])])], mode="count"))
    assert column("calls") == [("main", "1"), ("  f", "9")]
    assert " ns" not in report()
    assert "it has calls" in treeprof("report", FILE, "--metric", "wall", status=2).stderr


def test_extra_metrics():
    waits = {"queue_ns": MS, "lock_wait_ns": 2 * MS, "cond_wait_ns": 3 * MS, "alloc_bytes": 2048}
    write(FILE, Process([Thread([Node("main", MS, children=[
        Node("f", 20 * MS, wait=10 * MS, metrics=waits, latency={1000: 90, 9000: 8, 10**6: 2},
             locks=[Lock("table", 2 * MS, contentions=4), Lock(None, MS, address=0xbeef)]),
        Node("g", 5 * MS, latency={2 * MS: 1}, min=2 * MS, max=2 * MS,
             locks=[Lock("table", 2 * MS, held=True)])])])], metrics=[*waits, "faults_major"]))
    assert "run queue 1.00 ms, lock 2.00 ms, condition 3.00 ms, other 4.00 ms" in report()
    titles = ("queue", "lock", "cond", "other", "alloc_bytes", "faults_major")
    for row in (table()["main"], table("--view", "flat")["f"],
                table("--view", "files", name="file")["/src/app.c"],
                table("--view", "leaves", name="function < callers")["f < main"]):
        assert [row[title] for title in titles] == [
            "1.00 ms", "2.00 ms", "3.00 ms", "4.00 ms", "2.00 KiB", "0"]
    assert [table()["  f"][title] for title in ("p50", "p95", "p99")] == [
        "992 ns", "8.70 us", "1.02 ms"]
    assert column("p95", "--view", "flat", "--metric", "p95")[0] == ("g", "2.00 ms")
    assert re.findall(r"(\S+ ms) +(\d) +(.*)", report("--view", "locks").split("lock\n")[1]) == [
        ("2.00 ms", "4", "table (mutex)"), ("2.00 ms", "4", "waited in f < main"),
        ("2.00 ms", "1", "held by g < main"), ("1.00 ms", "1", "mutex at 0xbeef"),
        ("1.00 ms", "1", "waited in f < main")]


def test_source(tmp_path):
    source = tmp_path / "hot.c"
    source.write_bytes(b"\xef\xbb\xbf" + b"".join(b"\tline%d\x1b\r\n" % n for n in range(1, 31)))
    lines = [(str(source), 20, 3, 3 * MS), (str(source), 20, 1, MS), (str(source), 99, 1, MS)]
    write(FILE, Process([Thread([Node("hot", 5 * MS, calls=0, kind="sampled", samples=5,
                                      file=str(source), line=2, lines=lines)])], sample="cpu"))
    whole = report("--source", "hot.c")
    assert re.search(r"80\.0% +~4\.00 ms +4 +20 +line20\\x1b\n", whole)
    assert re.search(r"20\.0% .* 99\n", whole)
    assert " 1      line1\\x1b" in whole and "line10" in whole and "changed since" in whole
    near = report("--function", "hot")
    assert "line17" in near and "line2\\" in near and "line10" not in near
    source.unlink()
    assert re.search(r"no source text.*80\.0%", report("--source", source), re.S)


def test_long_names_and_hostile_text():
    name = "int ns::Box<std::pair<int, int> >::get<long>(char const*) const"
    nasty = b"\x1b[2J\xff\n\xc2\x9b\xe2\x80\xae"
    write(FILE, Process([Thread([Node(name, MS), Node(
        nasty, MS, tag=nasty, file=nasty, module=nasty, records=[(nasty, nasty)],
        counters={"\x1b": 1}, metrics={"\x07": 1}, locks=[Lock(nasty, 1)])], name=nasty)],
        command=[nasty], host=nasty, rank=0, warnings=[nasty], metadata={"\x1b": "\x1b"},
        dropped={"\x1b": 1}))
    assert "ns::Box<>::get<>" in table() and name in report("--full-names")
    assert "\n::get<>\n" in report("--width", 10)
    assert list(table("--focus", "^ns::Box<>")) == ["ns::Box<>::get<>"]
    for view in ("tree", "flat", "leaves", "files", "modules", "locks", "ranks"):
        text = treeprof("report", FILE, "--view", view, "--threads").stdout_bytes.decode()
        assert r"\x1b[2J�\n\u009b\u202e" in text
        assert text.replace("\n", "").isprintable()


def test_terminal():
    lines = on_terminal(COLUMNS=100).splitlines()
    assert [line[:line.index("m")] for line in lines if re.search(" (read|setup) ", line)] == [
        "\x1b[1;31", "\x1b[2"]
    assert "\x1b[1;31" not in on_terminal("--highlight-above", 100)
    assert "\x1b[2m" not in on_terminal("--dim-below", 0)
    assert "\x1b" not in on_terminal(NO_COLOR=1) + report()


@pytest.mark.parametrize("width", [60, 80, 120])
def test_fits_the_terminal(width):
    node = Node("漢" * 100, MS, records=[("key", "v" * 300)])
    for depth in range(25):
        node = Node(f"level{depth}", MS, children=[node])
    write(FILE, node)
    text = on_terminal(COLUMNS=width, NO_COLOR=1)
    assert max(len(line) + line.count("漢") for line in text.splitlines()) <= width
    assert "level0" in text and "漢..." in text


def test_a_very_deep_tree():
    node = Node("leaf", MS)
    for _ in range(50_000):
        node = Node("down", children=[node])
    write(FILE, node)
    assert "50000> leaf" in report()
    assert column("calls", "--fold-recursion") == [("down", "50,000"), ("  leaf", "1")]
    assert table("--view", "flat")["down"]["total"] == "1.00 ms"


@pytest.mark.parametrize("options, cause", [
    ("--nonsense", "unknown option '--nonsense'"),
    ("--thread", "unknown option"),
    ("--threads=1", "takes no value"),
    ("--depth", "needs a value"),
    ("--depth -1", "whole number"),
    ("--hide-below nan", "percentage"),
    ("--view pie", "tree|flat|leaves"),
    ("--metric joules", "it has wall, cpu, wait, calls"),
    ("--hide (", "bad pattern '('"),
    ("--function [", "bad pattern"),
    ("--function absent", "no function or span matches"),
    ("--source pp.c", "no source file"),
    ("--rollup title", "TITLE=PREFIX"),
    ("--view locks", "--with locks"),
    ("--view traces", "--trace"),
    ("--view flat --function main", "choose one"),
])
def test_bad_options(options, cause):
    result = treeprof("report", FILE, *options.split(), status=2)
    assert cause in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


def test_failed_write():
    with open("/dev/full", "w") as full:
        assert "No space left" in treeprof("report", FILE, stdout=full, status=2).stderr
