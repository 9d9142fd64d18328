"""Every output gives the same marks to the same figures, and the same caveats."""
import csv
import gzip
import io
import json
import re
from pathlib import Path

import pytest

from support import treeprof
from support.exports import readers
from support.synthetic import (CALLS_INEXACT, ESTIMATED, LOWER_BOUND, SELF_ESTIMATED, Node, Process,
                               Thread, write)
from support.terminal import private_terminal

pytestmark = pytest.mark.command

MS = 10**6
FIGURE = r"[≥>=!~ ]*\d[\d.,]*(?: [mun]?s)?"
NAMES = ("main", "plain", "guessed", "deep", "both", "retired", "tiny", "split")

# The marks of each function's total and self. Other figures have none.
EXPECTED = {
    "wall": {"main": ("≥", ""), "guessed": ("~", "~"), "deep": ("≥", ""), "both": ("≥~", "~"),
             "retired": ("~", "~"), "tiny": ("", "!"), "split": ("", "~")},
    "calls": {**dict.fromkeys(NAMES, ("≥", "")), "retired": ("≥", "≥")},
    "lock_wait_ns": dict.fromkeys(("main", "deep", "both"), ("≥", "")),
}


def profile(name="a", scale=1):
    def node(name, flags=0, **more):
        return Node(name, 4 * MS * scale, calls=10 * scale, flags=flags,
                    metrics={"lock_wait_ns": MS * scale}, **more)
    main = node("main", LOWER_BOUND, children=[
        node("plain"), node("guessed", ESTIMATED), node("deep", LOWER_BOUND),
        node("both", ESTIMATED | LOWER_BOUND), node("retired", ESTIMATED | CALLS_INEXACT),
        node("tiny", overhead=3 * MS * scale), node("split", SELF_ESTIMATED)])
    return write(Path(f"{name}.treeprof"), Process([Thread([main])], metrics=["lock_wait_ns"]))


def signs(figure):
    return re.sub("[^≥!~]", "", figure.replace(">=", "≥"))


def run(*words):
    return treeprof(*words).stdout


def from_report(metric, _):
    text = run("report", "--view", "flat", "-m", metric, profile())
    rows = re.findall(rf"^ *[\d.]+% ({FIGURE}) +[\d.]+% ({FIGURE}) .*? ([a-z]+) +app\.c",
                      text, re.M)
    return {name: (total, own) for own, total, name in rows}


def from_top(metric, _):
    with private_terminal() as terminal:
        terminal.start("-m", metric, profile())
        screen = terminal.expect("(?s)" + "".join(f"(?=.*{name})" for name in (*NAMES, "q quit")))
    rows = re.findall(rf"^({FIGURE}) +[\d.]+% ({FIGURE}) .* ([a-z]+)$", screen, re.M)
    return {name: (total, own) for total, own, name in rows}


def from_diff(metric, _):
    tables = run("diff", "-m", metric, profile(), profile("b", 2)).split("\n\n")

    def column(title):
        table = next(table for table in tables if table.startswith(title))
        return {name: figure
                for figure, name in re.findall(rf"^({FIGURE}) .* ([a-z]+)$", table, re.M)}
    totals, selves = column("Functions, total"), column("Functions, self")
    return {name: (totals[name], selves[name]) for name in NAMES}


def from_diff_svg(metric, _):
    text = run("diff", "-f", "svg", "-m", metric, profile(), profile("b", 2)).replace("&gt;", ">")
    rows = re.findall(r"<title>(\w+): self (.*?) to .*?; total (.*?) to", text)
    return {name: (total, own) for name, own, total in rows}


def from_svg(metric, _):
    text = run("export", "-f", "svg", "-m", metric, profile())
    rows = re.findall(rf"<title>(\w+) \(({FIGURE}), [\d.]+%\)(?:\n|&#\w+;)self ({FIGURE})", text)
    return {name: (total, own) for name, total, own in rows}


def from_dot(metric, _):
    text = run("export", "-f", "dot", "-m", metric, profile())
    rows = re.findall(rf'"(\w+)\\ntotal ({FIGURE}) \S+\\nself ({FIGURE})', text)
    return {name: (total, own) for name, total, own in rows}


def from_html(metric, request):
    browser = request.getfixturevalue("browser")
    treeprof("export", "-f", "html", "-m", metric, "-o", "a.html", profile())
    browser.get(Path("a.html").resolve().as_uri())
    browser.find_element("css selector", "[data-tab=functions]").click()
    rows = browser.execute_script("return [...document.querySelectorAll('#content tbody tr')]"
                                  ".map(row => [...row.cells].map(cell => cell.textContent))")
    return {name: (total, own) for name, own, _, total, *_ in rows}


@pytest.fixture(scope="module")
def browser():
    with readers.chromium() as driver:
        yield driver


@pytest.mark.parametrize("metric", EXPECTED)
@pytest.mark.parametrize("read", [from_report, from_top, from_diff, from_diff_svg, from_svg,
                                  from_dot, from_html])
def test_figures(read, metric, request):
    actual = {name: tuple(map(signs, pair)) for name, pair in read(metric, request).items()}
    assert actual == {name: EXPECTED[metric].get(name, ("", "")) for name in NAMES}


def test_fields():
    exported = json.loads(run("export", "-f", "json", profile()))["processes"][0]["threads"][0]
    compared = json.loads(run("diff", "-f", "json", profile(), profile("b", 2)))
    table = [{key: {"true": True, "false": False}.get(cell, cell) for key, cell in row.items()}
             for row in csv.DictReader(io.StringIO(run("export", "-f", "csv", profile())))]
    both = {name: "".join(EXPECTED["wall"].get(name, ())) for name in NAMES}
    expected = {name: ("~" in marks, "≥" in marks, name != "retired")
                for name, marks in both.items()}
    for rows in (exported["nodes"], table, compared["functions"], compared["paths"]):
        assert {row["name"]: (row["estimated"], row["lower_bound"], row["calls_exact"])
                for row in rows} == expected


@pytest.mark.parametrize("root_flags, mark", [(0, ""), (ESTIMATED, "~")])
def test_the_whole_is_an_estimate_only_if_a_root_is(root_flags, mark):
    path = write(Path("a.treeprof"),
                 Node("main", MS, flags=root_flags, children=[Node("f", MS, flags=ESTIMATED)]))
    whole = f"{mark}2.00 ms"
    assert f"wall {whole}" in run("report", path)
    assert re.search(rf" {whole} .*all threads", run("diff", path, path))
    assert f"all ({whole}" in run("export", "-f", "svg", path)
    assert f"wall: {whole}" in run("export", "-f", "dot", path)


@pytest.mark.parametrize("options, row", [
    ("", r"3.00 ms +~1.00 ms +3.00 ms .* main"),
    ("--self-rows", r"~1.00 ms +~1.00 ms .* \[self\]"),
    ("--hide ^f$", r"3.00 ms +~3.00 ms +3.00 ms .* main"),
    ("--view modules", r"~3.00 ms +100.0% +3.00 ms .* /bin/app"),
    ("--view ranks", r"3.00 ms +3.00 ms .* app")])
def test_a_measured_total_stays_unmarked_however_it_is_split(options, row):
    path = write(Path("a.treeprof"), Node("main", MS, flags=SELF_ESTIMATED, children=[
        Node("f", 2 * MS, flags=ESTIMATED)]))
    assert re.search(f"% +{row}", run("report", "--view", "tree", *options.split(), path))


@pytest.mark.parametrize("hooks_ms, is_marked", [(1, False), (8, True)])
def test_one_sample_in_a_hook_does_not_mark_a_long_sleep(hooks_ms, is_marked):
    path = write(Path("a.treeprof"),
                 Node("nap", (100 + hooks_ms) * MS, wait=100 * MS, overhead=hooks_ms * MS))
    assert ("!10" in run("report", path)) == is_marked


FLAWS = {
    "Incomplete: 1 of 2 processes ended unseen": ({"complete": False}, "incomplete"),
    "only 1 of 2 processes recorded queue_ns": ({"metrics": ["queue_ns"]}, "has warnings"),
    "libz.so has changed.": ({"warnings": ["libz.so has changed."]}, "has warnings"),
    "Dropped: 1,234 records were not kept": ({"dropped": {"records": 1234}}, "has warnings"),
    "This run was mostly hooks": ({}, "high hook cost"),
}


@pytest.mark.parametrize("sentence", FLAWS)
def test_caveats(sentence):
    flaw, in_top = FLAWS[sentence]
    # The wait hides the hooks from a rule that looks at wall time alone.
    threads = [Thread([Node("main", 20 * MS, wait=10 * MS, overhead=0 if flaw else 8 * MS)])]
    path = write(Path("a.treeprof"), Process(threads, **flaw), Process(threads))
    texts = [run("report", path), run("diff", path, path), run("diff", "-f", "json", path, path),
             run("export", "-f", "html", path), run("export", "-f", "callgrind", path),
             treeprof("export", "-f", "folded", path).stderr,
             gzip.decompress(treeprof("export", "-f", "pprof", path).stdout_bytes).decode("latin1")]
    for text in texts:
        assert [each for each in FLAWS if each in text] == [sentence]
    with private_terminal() as terminal:
        terminal.start(path)
        terminal.expect(in_top)


def test_diff_says_that_it_left_out_a_copy():
    Path("runs").mkdir()
    profile("runs/a")
    Path("runs/b.treeprof").write_bytes(Path("runs/a.treeprof").read_bytes())
    assert "left out 1 copy" in treeprof("diff", "runs", profile()).stderr
