"""treeprof diff on profiles with chosen figures. bench/diff.py tries the gate on real runs."""
import json
import random
import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from support import compile_program, load, record, require_tool, execute, treeprof
from support.synthetic import CALLS_INEXACT, Lock, Node, Process, Thread, write, write_random

pytestmark = pytest.mark.command
MS = 10**6


def program(**stages):
    return Node("main", MS, children=[Node(name, int(ms * MS)) for name, ms in stages.items()])


def runs(name, *roots, **settings):
    folder = Path(name)
    folder.mkdir()
    for number, root in enumerate(roots):
        write(folder / f"{number}.treeprof",
              Process([Thread([root])], run=f"{name}{number}".ljust(16, "0"), **settings))
    return folder


def compare(*arguments, status=0):
    result = json.loads(treeprof("diff", "--format", "json", *arguments, status=status).stdout)
    return result, {each["name"]: each for each in result["functions"]}


def test_matches_by_name_and_shows_what_came_and_went():
    before = runs("a", program(parse=100, old=30))
    after = runs("b", Node("main", MS, file="/new/other.c", module="/new/app2", children=[
        Node("new", 5 * MS, children=[Node("inner", 5 * MS)]),
        Node("parse", 150 * MS, calls=3, line=99, address=64)]))
    result, functions = compare(before, after)
    assert functions["parse"]["self"] == {"before": 100 * MS, "after": 150 * MS,
                                          "change": 50 * MS, "percent": 50, "noise": None}
    assert functions["parse"]["calls"] == {"before": 1, "after": 3}
    assert {each["name"]: each["status"] for each in result["paths"]} == {
        "main": "both", "parse": "both", "old": "removed", "new": "added", "inner": "added"}
    assert result["total"]["change"] == 30 * MS
    text = treeprof("diff", before, after).stdout
    assert re.search(r"100 ms +150 ms +\+50.0 ms +\+50.0% +\+2 +main > parse", text), text
    assert re.search(r"\+10.0 ms +added .* main > new\n", text) and "new > inner" not in text
    assert re.search(r"-30.0 ms +removed .* main > old\n", text)


def test_recursion_counts_once_and_namesakes_and_tags_stay_apart():
    def tree(ms):
        return Node("main", children=[
            Node("walk", ms, children=[Node("walk", ms)]), Node("init", 1, file="/a.c"),
            Node("init", ms, file="/b.c"), Node("get", ms, tag="x"), Node("get", 2, tag=7)])

    result, functions = compare(runs("a", tree(10)), runs("b", tree(20)))
    assert functions["walk"]["total"]["after"] == 40
    assert {each["file"]: each["self"]["change"] for each in result["functions"]
            if each["name"] == "init"} == {"a.c": 0, "b.c": 10}
    assert {each["tag"]: each["self"]["change"] for each in result["paths"]
            if each["name"] == "get"} == {"x": 10, 7: 0}


def test_processes_of_one_run_add_up_and_runs_average():
    before = runs("a", program(work=10), program(work=30))
    after = write(Path("ranks.treeprof"),
                  *(Process([Thread([program(work=10)])], rank=rank) for rank in range(3)))
    result, functions = compare(before, after)
    assert (result["before"]["runs"], result["after"]["runs"]) == (2, 1)
    assert (functions["work"]["self"]["before"], functions["work"]["self"]["after"]) == (
        20 * MS, 30 * MS)
    assert functions["work"]["self"]["noise"] > 10 * MS


@pytest.mark.parametrize("after, culprit", [
    (program(parse=120, emit=100, tiny=1), "parse"),
    (program(parse=120, emit=80, tiny=1), "parse"),
    (program(parse=100, emit=100, tiny=1, fresh=50), "fresh"),
    (program(parse=109, emit=100, tiny=1), None),
    (program(parse=50, emit=100, tiny=1), None),
    (program(parse=100, emit=100, tiny=2), None),  # Doubled, but it doesn't matter.
    (program(renamed=100, emit=100, tiny=1), None),
    (Node("main", 101 * MS, children=[Node("emit", 100 * MS), Node("tiny", MS)]), None),  # Inlined.
])
def test_gate(after, culprit):
    before = runs("a", program(parse=100, emit=100, tiny=1))
    text = treeprof("diff", "--fail-above", "10%", before, runs("b", after),
                    status=int(bool(culprit))).stdout
    verdict = text.splitlines()[-1]
    assert verdict.startswith(f"FAIL: regression in {culprit}:" if culprit else "PASS")


def test_gate_sums_small_rises_and_obeys_min_impact():
    before, after = (runs(name, program(**{f"f{i}": ms for i in range(100)}))
                     for name, ms in (("a", 10), ("b", 12)))
    assert "regression in main" in treeprof("diff", "--fail-above=10", before, after,
                                            status=1).stdout
    treeprof("diff", "--fail-above=10", "--min-impact=30", before, after)
    treeprof("diff", before, after)


def test_gate_passes_a_rise_within_the_noise():
    before = runs("a", *(program(parse=ms) for ms in (100, 140, 70, 120, 85)))
    after = runs("b", *(program(parse=ms) for ms in (120, 160, 80, 150, 100)))
    assert compare("--fail-above=10", before, after)[1]["parse"]["verdict"] == "unsure"
    assert "within the noise" in treeprof("diff", "--fail-above=10", before, after).stdout


def test_gate_sees_past_a_disturbed_run():
    before = runs("a", *(program(parse=ms) for ms in (100, 102, 400, 99, 101)))
    after = runs("b", *(program(parse=ms) for ms in (120, 500, 119, 122, 121)))
    result = treeprof("diff", "--fail-above=10", "-o", "out.md", before, after, status=1)
    assert "regression in parse" in result.stderr and "FAIL" in Path("out.md").read_text()


def test_many_noisy_functions_seldom_fail_by_chance():
    chance = random.Random(1)

    def side(name):
        return runs(name, *(program(**{f"f{i}": chance.gauss(100, 15) for i in range(12)})
                            for _ in range(5)))

    statuses = [treeprof("diff", "--fail-above=5", side(f"a{i}_"), side(f"b{i}_"),
                         status=None).status for i in range(60)]
    assert statuses.count(0) >= 54 and 2 not in statuses


def test_lower_bounds_of_calls_fail_nothing():
    def tree(n):
        return Node("main", 1, children=[Node("hot", 1, calls=n, flags=CALLS_INEXACT)])

    text = treeprof("diff", "--metric=calls", "--fail-above=1", runs("a", tree(1024)),
                    runs("b", tree(4096))).stdout
    assert re.search(r">=1,025 +>=4,097 .* main\n", text) and "--mode count" in text


def test_other_metrics_and_filters():
    def tree(n):
        return Node("main", 100, children=[Node("io", 100, wait=n, calls=n, counters={"rows": n}),
                                           Node("hot", calls=n * 9, flags=CALLS_INEXACT)])

    sides = runs("a", tree(10)), runs("b", tree(30))
    for metric, change in ("wait", 20), ("cpu", -20), ("calls", 20), ("rows", 20), ("wall", 0):
        assert compare("--metric", metric, *sides)[1]["io"]["self"]["change"] == change
    functions = compare("--metric=calls", "--fail-above=1", *sides, status=1)[1]
    assert (functions["io"]["verdict"], functions["hot"]["verdict"]) == ("regressed", "pass")
    assert compare("--metric=wait", "--hide=io", *sides)[1]["main"]["self"]["change"] == 20


def test_flame_graph_is_red_for_growth_and_blue_for_shrinkage():
    treeprof("diff", "-o", "out.svg", runs("a", program(up=10, down=30, level=10)),
             runs("b", program(up=30, down=10, level=10)))
    colours = {}
    for group in ElementTree.parse("out.svg").iterfind(".//{*}g[{*}title]"):
        fill = group.find("{*}rect").get("fill")
        colours[group.find("{*}title").text.split(":")[0]] = bytes.fromhex(fill[1:])
    assert colours["up"][0] > colours["up"][2] and colours["down"][0] < colours["down"][2]
    assert len(set(colours["level"])) == 1


def test_names_stay_text():
    name = "a|b\\|`c` <script>[x](http://y) *z*\x1b[31m\n"
    sides = runs("a", Node(name, 10), warnings=[name]), runs("b", Node(name, 20))
    outputs = {form: treeprof("diff", "--fail-above=1", "--full-names", "--format", form, *sides,
                              status=1).stdout for form in ("text", "markdown", "svg", "json")}
    assert not any("\x1b" in output for output in outputs.values())
    assert json.loads(outputs["json"])["functions"][0]["name"] == name
    assert "<script>[" not in outputs["svg"] and ElementTree.fromstring(outputs["svg"])
    html = execute(require_tool("cmark-gfm"), "--unsafe", "-e", "table", "-e", "autolink",
                   stdin=outputs["markdown"]).stdout
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert not {each.tag for each in page.iter()} & {"script", "a", "em"}, html
    assert all(row[1].text == "10 ns" for row in page.iterfind(".//tbody/tr"))


def test_limit_and_large_profiles():
    sides = [write_random(Path(f"{seed}.treeprof"), 20000, seed) for seed in (1, 2)]
    assert len(treeprof("diff", "--limit=3", *sides).stdout.splitlines()) < 40
    result = compare(*sides)[0]
    for kind in "paths", "functions":
        assert sum(each["self"]["change"] for each in result[kind]) == result["total"]["change"]


def test_real_rebuild():
    before = record(compile_program("report/stages.c"))
    after = record(compile_program("report/stages.c", flags=["-DPARSE=300"], name="rebuilt"))
    text = treeprof("diff", "--metric=cpu", "--fail-above=80", before.file, after.file, status=1)
    assert "regression in parse" in text.stdout and "added" not in text.stdout


@pytest.mark.parametrize("arguments, cause", [
    (["a"], "two profiles"), (["a", "nowhere"], "nowhere"), (["--metric=x", "a", "a"], "wall"),
    (["--format=x", "a", "a"], "markdown"), (["--fail-above=-1", "a", "a"], "-1"),
    (["--hide=(", "a", "a"], "("), (["a", "counts"], "--metric"), (["a", "sampled"], "--sample"),
    (["a", "other"], "in common"), (["--format=profile", "a", "a"], "--subtract"),
    (["--subtract", "--fail-above=1", "a", "a"], "--subtract"),
    (["--subtract", "a/0.treeprof", "other/0.treeprof"], "different processes"),
])
def test_bad_input_keeps_the_output(arguments, cause):
    runs("a", program(parse=1))
    runs("counts", Node("main"), mode="count")
    runs("sampled", program(parse=1), sample="cpu")
    runs("other", Node("elsewhere", 1))
    Path("out").write_text("kept")
    result = treeprof("diff", "-o", "out", *arguments, status=2)
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1
    assert Path("out").read_text() == "kept"


def test_failed_write_is_an_error_even_with_a_regression():
    sides = runs("a", program(parse=1)), runs("b", program(parse=9))
    assert "space" in treeprof("diff", "--fail-above=1", "-o", "/dev/full", *sides, status=2).stderr


def snapshot(name, *threads, **settings):
    return write(Path(f"{name}.treeprof"), Process(threads, pid=7, **settings))


def test_subtract():
    def state(n, *more):
        return Thread([Node("main", 5, children=[Node("setup", 50), *more, Node(
            "serve", n * 10, wait=n, calls=n, min=1, max=9, counters={"rows": n * 2},
            records=[("id", i) for i in range(n)], locks=[Lock("mutex", n, contentions=n)],
            lines=[("a.c", 1, n, n * 10)])])], name=f"renamed{n}")

    early = snapshot("early", state(3), duration=100, dropped={"records": 4, "cut_values": 1})
    late = snapshot("late", state(5, Node("flush", 7, min=7, max=7)), duration=300,
                    dropped={"records": 9, "cut_values": 1})
    treeprof("diff", "--subtract", "-o", "interval.treeprof", early, late)
    interval = load("interval.treeprof")
    serve = interval.find("main/serve")
    assert (serve.calls, serve.wall_ns, serve.wait_ns, serve.counters) == (2, 20, 2, {"rows": 4})
    assert [each["value"] for each in serve.records] == [3, 4]
    assert (serve.min_ns, interval.find("main/flush").min_ns) == (None, 7)
    assert not interval.named("setup") and interval.process.dropped == {"records": 5}
    assert json.loads(treeprof("diff", "--subtract", "-f", "json", early, late).stdout) \
        == interval.data
    text = treeprof("diff", "--subtract", early, late).stdout
    assert "serve" in text and "setup" not in text
    assert "swap" in treeprof("diff", "--subtract", late, early, status=2).stderr
    reset = snapshot("reset", state(9), duration=400, resets=1)
    assert "reset" in treeprof("diff", "--subtract", early, reset, status=2).stderr


def test_subtract_after_ended_threads_were_merged():
    early = snapshot("early", Thread([Node("work", calls=2)], tid=8))
    late = snapshot("late", Thread([Node("work", calls=9)], tid=0, merged=3), duration=1)
    treeprof("diff", "--subtract", "-o", "interval.treeprof", early, late)
    assert load("interval.treeprof").calls("work") == 7
