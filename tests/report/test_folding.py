"""The tree as a terminal folds it, the inverted tree, and --collapse-module."""
import random
from collections import Counter
from pathlib import Path

import pytest

from support import compile_text, load, record_with_run, treeprof
from support.synthetic import ESTIMATED, Node, Process, Thread, write, write_random
from support.text import parse_table, shown_on_terminal

pytestmark = pytest.mark.command

MS = 10**6
FILE = Path("a.treeprof")
INVERTED = "function < callers"
CALLS_ELSEWHERE = 128


def piped(*options):
    return treeprof("report", FILE, *options).stdout


def shown(*options):
    return shown_on_terminal("report", FILE, *options, NO_COLOR="1", COLUMNS="200")


def rows(text, column="total", name="function"):
    return [(label, cells[column]) for label, cells in parse_table(text, name)]


def inverted(*options, column="self"):
    return rows(piped("--view", "inverted", *options), column, INVERTED)


def interpreter(levels=100):
    tree = Node("concat", 500 * MS, calls=3)
    for _ in range(levels):
        tree = Node("execute", 4 * MS, children=[
            Node("call", MS, children=[tree, Node("check", 1000)])])
    return Node("main", children=[Node("start", children=[Node("protect", calls=2, children=[
        Node("load", 200 * MS), tree])])])


def test_a_terminal_folds_recursion_and_wrappers_and_says_so():
    write(FILE, interpreter())
    text = shown()
    assert rows(text) == [("main > start > protect", "1.20 s"), ("  execute", "1.00 s"),
                          ("    call", "≥ 600 ms"), ("      concat", "500 ms"),
                          ("  load", "200 ms")]
    assert rows(text, "calls")[:2] == [("main > start > protect", "2"), ("  execute", "100")]
    assert "Folded: recursion (into the outermost call), wrappers" in text
    assert rows(piped("--fold", "always")) == rows(text)


def test_a_pipe_is_not_folded():
    write(FILE, Thread([interpreter(20)]), Thread([Node("rest", 9000 * MS, wait=9000 * MS)]))
    for text in piped(), piped("--width", 200), shown("--fold", "never"):
        assert rows(text, "%")[:3] == [("rest", "91.8%"), ("main", "8.2%"), ("  start", "8.2%")]
        assert "[1 under 1%]" in text and "Folded" not in text


def test_a_short_tree_stays_whole():
    write(FILE, interpreter(2))
    assert rows(shown()) == rows(piped()) and "Folded" not in shown()


def test_what_a_program_noted_keeps_its_row():
    leaf = Node("leaf", 10 * MS)
    write(FILE, Node("main", children=[Node("phase", kind="span", children=[
        Node("count", counters={"rows": 3}, children=[Node("pass", children=[leaf])])])]))
    text = piped("--fold", "always")
    assert [label for label, total in rows(text) if total] == [
        "main > phase", "  count", "    pass > leaf"]
    assert "rows: 3 own" in text


def test_idle_threads_go_last_and_out_of_the_shares():
    rest = Node("worker", children=[Node("await_jobs", 1000 * MS, wait=1000 * MS)])
    write(FILE, *[Thread([rest], "pool", tid=i) for i in range(1, 200)],
          Thread([Node("main", 700 * MS, children=[Node("parse", 300 * MS)])], "boss", tid=999))
    assert [(label.strip(), share) for label, share in rows(shown(), "%")] == [
        ("main", "100.0%"), ("parse", "30.0%"), ("Idle threads, not in the shares:", None),
        ("worker > await_jobs", "-")]
    labels = [label for label, _ in rows(shown("--view", "inverted"), "%", INVERTED)]
    assert labels[0] == "main" and labels[-1] == "await_jobs < worker"
    titles = [line for line in shown("--threads").splitlines() if line.startswith("==")]
    assert titles[0] == "== boss (tid 999)" and titles[1].endswith(", idle") and len(titles) == 200


def test_a_wide_tree_keeps_its_largest_paths_unless_limits_are_given():
    write(FILE, Node("main", children=[Node(f"part{i}", (100 + i) * MS) for i in range(60)]))
    text = shown()
    assert rows(text)[1] == ("  part59", "159 ms") and rows(text)[-1] == ("  [31 more]", "3.56 s")
    assert "all but the largest paths" in text
    assert len(rows(shown("--limit", 0))) == len(rows(shown("--hide-below", 0))) == 61
    assert len(rows(shown("--limit", 5))) == 6


def test_folding_keeps_the_spread_across_ranks():
    write(FILE, *[Process([Thread([interpreter(levels)])], rank=rank)
                  for rank, levels in enumerate([20, 60])])
    execute = dict(parse_table(shown()))["  execute"]
    assert (execute["min"], execute["max"], execute["slowest"]) == ("600 ms", "800 ms", "rank 1")


def test_inverted_tree():
    write(FILE, Node("main", 10 * MS, children=[
        Node("parse", 5 * MS, children=[Node("hash", 45 * MS, wait=MS, calls=7, flags=ESTIMATED)]),
        Node("run", 25 * MS, children=[Node("hash", 15 * MS, calls=2)])]))
    assert inverted() == [
        ("hash", "~60.0 ms"), ("  parse", "~45.0 ms"), ("    main", "~45.0 ms"),
        ("  run", "15.0 ms"), ("    main", "15.0 ms"), ("run", "25.0 ms"), ("  main", "25.0 ms"),
        ("main", "10.0 ms"), ("parse", "5.00 ms"), ("  main", "5.00 ms")]
    assert inverted("--depth", 2, column="calls")[:3] == [
        ("hash", "9"), ("  parse", "7"), ("  run", "2")]
    assert inverted("--metric", "wait", "--depth", 1)[0] == ("hash", "~1.00 ms")
    assert inverted("--percent", "parent", column="%")[1] == ("  parse", "75.0%")
    assert inverted("--fold", "always")[:4] == [
        ("hash", "~60.0 ms"), ("  parse < main", "~45.0 ms"), ("  run < main", "15.0 ms"),
        ("run < main", "25.0 ms")]


def test_inverted_recursion_leads_to_the_outer_caller_at_any_depth():
    tree = Node("fib", 1000)
    for _ in range(49_999):
        tree = Node("fib", 1000, children=[tree])
    write(FILE, Node("main", children=[tree]))
    assert inverted(column="calls")[:4] == [
        ("fib", "50,000"), ("  fib", "49,999"), ("    main", "49,999"), ("  [1 under 1%]", "1")]


@pytest.mark.parametrize("seed", range(3))
def test_inverted_rows_match_a_plain_count(seed):
    chance = random.Random(seed)
    expected = Counter()

    def grow(path):
        node = Node(path[0], calls=chance.randint(1, 99), children=[
            grow((name, *path)) for name in "abcdef" if name not in path and chance.random() < 0.6])
        expected.update({path[:end + 1]: node.calls for end in range(len(path))})
        return node

    write(FILE, Thread([grow(("main",))]), Thread([grow(("a",))], tid=2))
    found, path = {}, ()
    for label, calls in inverted("--metric", "calls", "--hide-below", 0, column="calls"):
        path = (*path[:(len(label) - len(label.lstrip())) // 2], label.strip())
        found[path] = int(calls.replace(",", ""))
    assert found == expected


def test_inverted_roots_are_the_flat_view():
    write_random(FILE, 3000, threads=3)
    options = ("--hide-below", 0, "--depth", 1)
    for column in "self", "self wait", "calls":
        assert dict(inverted(*options, column=column)) == dict(
            rows(piped("--view", "flat", *options), column))


def library_profile(path, inner=30):
    def of_zlib(name, wall, *children, **figures):
        return Node(name, wall * MS, module="/lib/libz.so.1", children=children, **figures)

    callback = Node("fill", 5 * MS, children=[of_zlib("crc", 1, of_zlib("crc_word", 4))])
    return write(path, Node("main", 10 * MS, children=[
        of_zlib("deflate", 20, of_zlib("match", inner, of_zlib("refill", 0, callback), calls=500),
                of_zlib("flush", 30, of_zlib("deflate", 0)), calls=2)]))


def test_collapse_module():
    library_profile(FILE)
    text = piped("--collapse-module", "libz")
    assert [(label, cells["total"], cells["self"], cells["calls"])
            for label, cells in parse_table(text)] == [
        ("main", "100 ms", "10.0 ms", "1"), ("  deflate", "90.0 ms", "80.0 ms", "2"),
        ("    fill", "10.0 ms", "5.00 ms", "1"), ("      crc", "5.00 ms", "5.00 ms", "1")]
    assert rows(piped("--collapse-module", "libz", "--focus", "match"))[0] == ("match", "40.0 ms")
    assert rows(piped("--collapse-module", "libz", "--hide", "fill")) == [
        ("main", "100 ms"), ("  deflate", "90.0 ms")]
    assert piped("--collapse-module", "absent") == piped()
    assert "bad pattern" in treeprof("report", FILE, "--collapse-module", "(", status=2).stderr


def test_exports_and_diff_collapse_too():
    before, after = library_profile(FILE), library_profile(Path("b.treeprof"), inner=70)
    folded = treeprof("export", "--format", "folded", "--collapse-module", "libz", before).stdout
    assert "main;deflate;fill;crc " in folded and "match" not in folded
    diff = treeprof("diff", "--collapse-module", "libz", before, after).stdout
    assert "deflate" in diff and "+40.0 ms" in diff and "match" not in diff


def test_calls_on_no_path_do_not_pass_for_entries():
    zlib = {"module": "/lib/libz.so.1", "flags": CALLS_ELSEWHERE}
    crc = Node("crc", MS, children=[Node("word", MS, **zlib)], **zlib)
    write(FILE, Node("main", children=[crc]),
          Node("[any caller]", kind="marker", calls=0, module=None, children=[
              Node("crc", calls=50, **zlib), Node("word", calls=900, **zlib)]))
    calls = dict(rows(piped("--collapse-module", "libz", "--view", "flat", "--hide-below", 0),
                      "calls"))
    assert calls["crc"] == "≥ 1" and "word" not in calls


def test_collapse_a_real_library():
    library = compile_text("""
        static __attribute__((noinline)) void inner(void (*back)(void)) { back(); }
        void entry(void (*back)(void)) { inner(back); inner(back); }
    """, "part.c", shared=True)
    program = compile_text("""
        void entry(void (*back)(void));
        static void callback(void) {}
        int main(void) { entry(callback); }
    """, flags=[library])
    run = record_with_run(program)
    assert load(run.file).find("main/entry/inner/callback").calls == 2
    text = treeprof("report", run.file, "--hide-below", 0, "--collapse-module", library.name).stdout
    assert rows(text, "calls") == [("main", "1"), ("  entry", "1"), ("    callback", "2")]
