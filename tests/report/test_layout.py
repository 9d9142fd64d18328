"""Widths, columns, abbreviated names, and rows that are not worth their room."""
import random
import re
from pathlib import Path

import pytest

from support import ROOT, Build, compile_program, treeprof
from support.synthetic import Event, Lock, Node, Process, Thread, write
from support.terminal import private_terminal

pytestmark = pytest.mark.command

MS = 10**6
FILE = Path("a.treeprof")
TRACE = 2


def report(*options):
    return treeprof("report", FILE, *options).stdout


def rows(*options):
    """The lines of the first table under the heading, without its titles."""
    return report(*options).split("\n\n")[1].splitlines()[1:]


def abbreviated(names, width):
    write(FILE, *(Node(name, (len(names) - i) * MS) for i, name in enumerate(names)))
    return rows("--view=flat", "--hide-below=0", "--columns=name", f"--width={width}")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """A folder with a real run, and two ranks that have every metric there is."""
    folder = tmp_path_factory.mktemp("everything") / ("f" * 150)
    folder.mkdir()
    program = compile_program("report/long_names.cpp", build=Build("gcc", "-O0"),
                              flags=["-std=c++17"])
    treeprof("run", "--with", "locks,io,sched,heap,latency", "--trace", "request", "-o",
             folder / "real.treeprof", "--", program, "w" * 150, cwd=folder)
    table = (ROOT / "include/format/metrics.h").read_text()
    metrics = [name for name in re.findall(r'X\(\w+, "(\w+)"', table) if name[1:3].isalpha()]
    leaf = Node("MPI_" + "x" * 150, 5 * MS, tag="y" * 150, metrics=dict.fromkeys(metrics, MS))
    write(folder / "ranks.treeprof", *(
        Process([Thread([Node("main", (1 + rank) * MS, children=[leaf], overhead=MS)], "n" * 150)],
                rank=rank, host="h" * 150, metrics=metrics, warnings=["w" * 150])
        for rank in range(2)))
    return folder


def commands(folder):
    views = re.search(r"\w+(\|\w+)+", treeprof("report", "--view=?", status=2).stderr)[0].split("|")
    assert {"tree", "traces"} <= set(views)
    for view in views:
        yield "report", folder, "--view", view
        yield "report", folder / "real.treeprof", folder, "--view", view, "--threads", "--per-call"
    for options in ("--function append", "--source long_names.cpp", "--show-trace 1",
                    "--full-names --all-records", f"--rollup {'r' * 150}=a_"):
        yield "report", folder, *options.split()
    yield "diff", folder / "real.treeprof", folder, "--fail-above", "1e9"
    yield "diff", folder / "real.treeprof", folder, "--by", "command", "--full-names"


@pytest.mark.parametrize("width", [1, 20, 45, 80, 120])
def test_every_view_and_diff_obey_the_width(everything, width):
    for command in commands(everything):
        result = treeprof(*command, "--width", width, status=None)
        assert result.stdout, (command, result.stderr)
        # The summary ends with a command to paste, so a word of that is never broken.
        text, _, pasted = result.stdout.partition("\n  treeprof" if "summary" in command else "\0")
        lines = text.splitlines() + [line for line in pasted.splitlines()
                                     if len(line.rstrip("\\").split()) > 1]
        assert max(map(len, lines)) <= width, (command, result.stdout)


def test_every_view_and_diff_take_columns(everything):
    for command in commands(everything):
        plain, chosen = (treeprof(*command, *more, status=None).stdout
                         for more in ((), ("--columns", "name")))
        refused = treeprof(*command, "--columns", "name,joules", status=2)
        assert 0 < len(chosen) < len(plain), command
        assert "no column 'joules'" in refused.stderr and not refused.stdout


@pytest.mark.parametrize("view", ["inverted", "leaves"])
def test_a_view_without_totals_refuses_that_column(everything, view):
    refused = treeprof("report", everything / "real.treeprof", "--view", view, "--columns", "total",
                       status=2)
    assert "no column 'total' here, but name, %, self, " in refused.stderr


def test_a_pipe_gets_whole_names_and_every_column(everything):
    text = treeprof("report", everything / "real.treeprof", "--view", "tree").stdout
    assert ("a_storage_engine_with_a_long_name::and_an_inner_namespace_of_its_own::"
            "(anonymous namespace)::ATableThatIsWrittenByManyThreadsAtOnce::append_one") in text
    assert re.search(r"% +total +self +cpu +wait +queue .* calls .* function +location\n", text)


@pytest.mark.parametrize("columns, titles", [
    ("calls,total", "calls total function"),
    (" Location , PERCENT,", "location % function"),
    ("name,cpu,location", "function cpu location"),
    ("total,location", "total function location"),
    ("longest", "longest function")])
def test_columns_come_in_the_order_given(columns, titles):
    write(FILE, Node("main", MS, min=MS, max=MS))
    assert report("--view=tree", "--columns", columns).splitlines()[3].split() == titles.split()


def test_chosen_columns_keep_their_figures_and_outlast_the_names():
    write(FILE, Node("ns::" * 20 + "f", 3 * MS, wait=MS, calls=7))
    assert rows("--view=flat", "--columns=wait,calls,cpu,location", "--width=53") == [
        "  1.00 ms      7   2.00 ms  ::ns::ns::ns::f  app.c:1"]
    assert "here, but name, %, self, total %, total, self cpu" in treeprof(
        "report", FILE, "--view=flat", "--columns=", status=2).stderr
    assert "only with --format text" in treeprof(
        "diff", FILE, FILE, "--columns=change", "-f", "json", status=2).stderr


ANONYMOUS = "leveldb::(anonymous namespace)::"


@pytest.mark.parametrize("width, expected", [
    (26, {f"{ANONYMOUS}DBIter::Next()": "leveldb::...::DBIter::Next",
          f"{ANONYMOUS}MergingIterator::Next()": "::MergingIterator::Next",
          f"{ANONYMOUS}BytewiseComparatorImpl::Next()": "::BytewiseCompara...::Next"}),
    (22, {"stbi__jpeg_decode_block_prog_dc": "stbi__jpeg_decode...dc",
          "stbi__jpeg_decode_block_prog_ac": "stbi__jpeg_decode...ac"}),
    (20, {"first::a_long_scope::Box::get()": "first::...::Box::get",
          "other::a_long_scope::Box::get()": "other::...::Box::get"}),
    (25, {"a_long_scope::Pool::run()::{lambda()#1}::operator()() const": "::run::{lambda#1}::...",
          "a_long_scope::another::operator<(Box, Box)": "::another::operator<"}),
    (40, {"void add<int>(int)": "add<> (..int..)", "void add<Box>(Box)": "add<> (..Box..)"}),
    (40, {"put(long, unsigned char)": "put (..long..)",
          "put(unsigned long, unsigned char)": "put (..unsigned..)"})])
def test_a_cut_name_keeps_what_tells_it_apart(width, expected):
    assert abbreviated(list(expected), width) == list(expected.values())


@pytest.mark.parametrize("seed", range(8))
def test_different_names_never_read_the_same(seed):
    chance = random.Random(seed)
    words = ["a", "Table", "TableCache", "read_block_", "é漢", "x" * 30]
    names = {"".join(chance.choice(words) + chance.choice(["::", "::", "_", "/"])
                     for _ in range(chance.randint(0, 6))) + chance.choice(["get", "put", "get2"])
             for _ in range(80)}
    for width in (12, 20, 33):
        shown = abbreviated(sorted(names), width)
        assert len(set(shown)) == len(names)
        assert max(len(name) + name.count("漢") for name in shown) <= width


def test_a_path_skips_wrappers_for_the_caller_that_differs():
    def path(caller):
        node = Node("lock", MS, locks=[Lock("[first used in a_long_namespace::Cache::Get]", MS)])
        for name in ("std::mutex::lock()", "std::lock_guard<std::mutex>::lock_guard()", caller):
            node = Node(name, children=[node])
        return node
    write(FILE, Node("main", children=[path("db::Table::Read()"), path("db::Table::Write()")]))
    assert rows("--view=locks", "--columns=name", "--width=44") == [
        "[first used in ::Cache::Get] (mutex)",
        "  waited in lock < ... < Table::Read < main",
        "  waited in lock < ... < Table::Write < main"]


def test_diff_and_top_keep_what_tells_names_apart():
    def profile(name, ms):
        return write(Path(name), *(Node(f"{ANONYMOUS}{'inner::' * 9}{scope}::Next()", ms * MS)
                                   for scope in ("DBIter", "Merger")))
    text = treeprof("diff", profile("a", 1), profile("b", 2), "--width", 70).stdout
    assert text.count("::DBIter::Next\n") == text.count("::Merger::Next\n") == 3
    with private_terminal() as terminal:
        terminal.start("a")
        terminal.expect(r"(?s)(?=.* ::\S*DBIter::Next\n)(?=.* ::\S*Merger::Next\n)")


def test_diff_spends_no_rows_on_negligible_changes():
    def profile(name, large, small, *more):
        return write(Path(name), Node("main", children=[
            Node("large", large), Node("middling", large // 20), Node("small", small), *more]))
    sides = profile("a", 26 * MS, 300), profile("b", 52 * MS, 600, Node("novel", 100))
    for form in ("text", "markdown"):
        text = treeprof("diff", "-f", form, *sides).stdout
        assert "middling" in text and "small" not in text and "novel" not in text
        assert "Changes under 1% of the largest are left out" in text
    whole = treeprof("diff", "--limit=0", *sides).stdout
    assert "small" in whole and "novel" in whole and "left out" not in whole
    assert "small" in treeprof("diff", "--fail-above=10", "--min-impact=0", *sides, status=1).stdout
    assert "small" in treeprof("diff", sides[0], profile("c", 26 * MS, 600)).stdout


def test_listed_traces_show_what_tells_them_apart():
    get, put, query = Node("get"), Node("put"), Node("query", kind="span", tag="users")
    call = Node("call", children=[get, put, query])
    handle = Node("handle", children=[call])
    events = []

    def trace(ms, callee, **records):
        root, start = len(events), len(events) * 1000 * MS
        events.extend([Event(start, ms * MS, 0, handle, flags=TRACE),
                       Event(start, ms * MS * 9 // 10, 0, call, root),
                       Event(start, ms * MS * 8 // 10, 0, callee, root + 1)])
        events.extend(Event(start, kind="record", parent=root + 2, name=key, value=value)
                      for key, value in {"server": "same", **records}.items())
    trace(40, get, key=7)
    trace(30, put)
    trace(20, query)
    trace(10, get, key=8)
    write(FILE, Thread([handle], events=events))
    assert report("--view=traces", "--columns=callee").splitlines()[1:5] == [
        "handle  key=7          80.0% get",
        "handle                 80.0% put",
        "handle  query [users]  80.0% query [users]",
        "handle  key=8          80.0% get"]
    write(FILE, Thread([handle], events=[Event(0, 100 * MS, 0, handle, flags=TRACE),
                                         Event(0, MS, 0, call, 0)]))
    assert "handle  99.0% [self]" in report("--view=traces", "--columns=callee")


def test_a_counter_has_a_line_only_where_it_tells_something():
    def node(name, *children, **more):
        return Node(name, MS, children=children, **more)
    write(FILE, node("main", node("outer", node("inner", node("scan", counters={"rows": 7}))),
                     node("other", Node("tiny", counters={"rows": 2}))))

    def counted(*options):
        lines = [line.strip() for line in rows("--view=tree", "--columns=name", *options)]
        return {name: line for name, line in zip(lines, lines[1:]) if line.startswith("rows")}
    assert counted() == {"main": "rows: 0 own, 9 in subtree", "scan": "rows: 7 own, 7 in subtree",
                         "[1 under 1%]": "rows: 2"}
    assert counted("--depth=2")["outer"] == "rows: 0 own, 7 in subtree"


def test_a_function_with_no_self_time_has_the_spread_of_its_total():
    write(FILE, *(Process([Thread([Node("solve", children=[Node("step", ms * MS)])])], rank=rank)
                  for rank, ms in enumerate((2, 6, 4))))
    spread = "--function=solve", "--columns=min,mean,max,slowest"
    assert rows(*spread) == ["2.00 ms  4.00 ms  6.00 ms   rank 1  solve"]
    assert rows(*spread, "--sort=self") == ["0 ns  0 ns  0 ns  solve"]
