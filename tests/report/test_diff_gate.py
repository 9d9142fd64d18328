"""`diff --by`, and what a gate refuses to pass. bench/gate.py tries both under ctest."""
import json
import random
import re
import signal
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from support import (LEAN, TREEPROF, Build, compile_program, compile_text, execute, record,
                     require_tool, treeprof)
from support.synthetic import Node, Process, Thread, write

pytestmark = pytest.mark.command
MS = 10**6
GATE = ("diff", "--fail-above=10")


def process(command, ms=100, at=0, node=None, **settings):
    """It starts `at` seconds into its run, and lasts half of one."""
    work = node or Node("work", int(ms * MS))
    return Process([Thread([Node("main", children=[work], file=f"/{len(command)}.c")])],
                   command=command.split(), started=10**18 + int(at * 1000 * MS),
                   duration=500 * MS, **settings)


def side(name, make_run, runs=5):
    Path(name).mkdir()
    for number in range(runs):
        processes = make_run(number)
        for each in processes:
            each.run = f"{name}{number}".ljust(16, "_")
        write(Path(name, f"{number}.treeprof"), *processes)
    return name


def suite(name, runs=5, **tests):
    return side(name, lambda run: [process(f"/{name}/{test}", ms * (1 + run / 1000))
                                   for test, ms in tests.items()], runs)


def groups(*arguments, status=0):
    result = json.loads(treeprof("diff", "-f", "json", *arguments, status=status).stdout)
    return {group["name"]: group for group in result["groups"]}


def verdict(*arguments, status):
    return treeprof(*GATE, "--full-names", *arguments, status=status).stdout.splitlines()[-1]


def test_a_small_test_is_judged_apart_in_every_format():
    sides = suite("a", large=1000, small=10), suite("b", large=1000, small=15)
    assert verdict(*sides, status=0).startswith("PASS")
    text = treeprof(*GATE, "--by=program", *sides, status=1).stdout
    assert text.startswith("wall per run of each program, from a (5 runs) to b (5 runs)")
    assert re.search(r"10.0 ms +15.0 ms +\+5.01 ms +\+50.0% .* small\n.* large\n", text), text
    assert "FAIL: regression in small (work):" in text
    result = treeprof(*GATE, "--by", " Program ", "-o", "out.md", *sides, status=1)
    assert "small (work)" in result.stderr and "| `small > work` |" in Path("out.md").read_text()
    found = groups("--fail-above=10", "--by=program", *sides, status=1)
    assert {name: group["regressed"] for name, group in found.items()} == {
        "large": False, "small": True}
    assert [(each["name"], each["file"]) for each in found["small"]["functions"]] == [
        ("main", None), ("work", None)]
    assert "FAIL" not in treeprof("diff", "--by=program", *sides).stdout


def test_groups_share_the_risk():
    chance = random.Random(1)

    def noisy(name):
        return side(name, lambda _: [process(f"t{i}", chance.gauss(100, 15)) for i in range(40)])

    statuses = [treeprof(*GATE, "--by=program", noisy(f"a{i}"), noisy(f"b{i}"), status=None).status
                for i in range(40)]
    assert statuses.count(0) >= 36 and 2 not in statuses


def test_callers_share_the_risk_only_in_groups():
    def noises(depth):
        def make(run):
            node = Node("work", (100 + run) * MS)
            for level in range(depth):
                node = Node(f"caller{level}", children=[node])
            return [process("t", node=node)]
        folder = side(f"a{depth}", make)
        plain = json.loads(treeprof("diff", "-f", "json", folder, folder).stdout)
        grouped = groups("--by=program", folder, folder)["t"]
        return plain["total"]["noise"], grouped["total"]["noise"]

    deep, flat = noises(50), noises(0)
    assert deep[0] == flat[0] and deep[1] > 1.5 * flat[1]


@pytest.mark.parametrize("ms, hooks_ms, calls, status", [
    (30, 22, 1000, 0),  # The shim grew its file here.
    (30, 2, 1000, 1),
    (30, 22, 11_000, 1)])
def test_the_profilers_uneven_cost_fails_no_group(ms, hooks_ms, calls, status):
    def run(ms, hooks_ms, calls):
        leaf = Node("leaf", calls * 1000, calls=calls, timed_calls=calls, overhead=calls * 1000)
        work = Node("work", ms * MS - calls * 1000, overhead=hooks_ms * MS - calls * 1000,
                    timed_calls=0, children=[leaf])
        return lambda _: [process("t", node=work, hook_ps=(10**6, 10**6))]

    sides = side("a", run(10, 2, 1000)), side("b", run(ms, hooks_ms, calls))
    total = groups("--by=program", "--fail-above=10", *sides, status=status)["t"]["total"]
    assert (total["before"], total["after"]) == (10 * MS, (ms if status else 10) * MS)
    treeprof(*GATE, *sides, status=1)


@pytest.mark.parametrize("by, names", [
    ("program", {"check", "x/run", "y/run"}),
    ("command", {"check --in=one.txt", "check a/in.txt", "check b/in.txt", "check S/T.u/0",
                 "x/run", "y/run"}),
    ("meta:test", {"first", "[no test]"})])
def test_names_match_across_build_folders(by, names):
    def run(root):
        commands = ["/check --in={}/one.txt", "/check {}/a/in.txt", "/check {}/b/in.txt",
                    "/check S/T.u/0", "/x/run", "/y/run"]
        return lambda _: [process(root + command.format(root),
                                  metadata={} if number else {"test": "first"})
                          for number, command in enumerate(commands)]

    found = groups("--by", by, side("a", run("/ci/base")), side("b", run("/home/me/head")))
    assert set(found) == names and {group["status"] for group in found.values()} == {"both"}


@pytest.mark.parametrize("by, names", [
    ("program", {"t"}), ("command", {"t one", "t two", "t out out", "t -v out"})])
def test_paths_stay_short_where_the_commands_differ_anyway(by, names):
    def run(root):
        commands = ["{0}-build/t one", "./t two", "{0}-build/t {0}/out {0}-build/out", "t -v out"]
        return lambda _: [process(command.format(root)) for command in commands]

    assert set(groups("--by", by, side("a", run("/base")), side("b", run("/head")))) == names


def test_arguments_that_vary_get_advice():
    sides = (side(name, lambda run: [process("t"), process(f"t /{name}{run}")]) for name in "ab")
    assert "--by meta:KEY" in treeprof(*GATE, "--by=command", *sides, status=2).stdout


@pytest.mark.parametrize("by, starts, repeats, ms", [
    ("command", {"t": [0, 1, 2]}, 3, 100),
    ("command", {"t": [0, 0.1, 0.55, 2, 2.1, 2.2]}, 2, 300),  # It forks workers.
    ("program", {"t one": [0, 1, 2], "t two": [3, 4, 5]}, 3, 200),  # As ctest orders them.
    ("program", {"t one": [0, 1], "t two": [0.1, 1.1, 2.1, 3.1]}, 2, 300),
    ("program", {"t prepare": [0], "t step": [1, 2, 3]}, 1, 400)])
def test_repeats_within_a_run(by, starts, repeats, ms):
    folder = side("a", lambda _: [process(command, at=at) for command, times in starts.items()
                                  for at in times], runs=2)
    group = groups("--by", by, folder, folder)["t"]
    assert (group["runs"]["after"], group["total"]["after"]) == (2 * repeats, ms * MS)


def test_ranks_are_no_repeats_and_more_repeats_are_noted():
    def run(count):
        return lambda _: [process("t", at=2 * i + rank, rank=rank)
                          for rank in range(2) for i in range(count)]

    group = groups("--by=command", side("a", run(1), 1), side("b", run(3), 1))["t"]
    assert (group["runs"], group["total"]["change"]) == ({"before": 1, "after": 3}, 0)
    assert any("1 in a, but 3 in b" in note for note in group["notes"])


def test_groups_of_one_side():
    both, more = suite("a", kept=10), suite("b", kept=10, extra=10)
    text = treeprof(*GATE, "--by=program", both, more).stdout
    assert "extra: Only in b" in text and "Only 1 of 2 groups" in text
    assert verdict("--by=program", more, both, status=2).startswith("NOT JUDGED: extra: only in b")
    assert verdict("--by=program", "--allow-missing", more, both, status=0).startswith("PASS")
    assert groups("--by=program", more, both)["extra"]["status"] == "removed"
    assert groups("--by=program", both, more)["extra"] == {
        "name": "extra", "status": "added", "runs": {"before": 0, "after": 5}, "regressed": False,
        "not_judged": [], "notes": ["Only in b, so not compared."]}
    line = verdict("--by=program", more, suite("c", kept=20), status=1)
    assert "regression in kept" in line and "NOT JUDGED: extra" in line


def test_a_group_that_cannot_be_compared_hides_no_other():
    def run(ms, **odd):
        return lambda _: [process("good", ms), process("odd", **odd)]

    line = verdict("--by=program", side("a", run(10)), side("b", run(20, mode="count")), status=1)
    assert re.search(r"regression in good.* NOT JUDGED: odd: b: .*wall", line), line


def test_groups_that_a_filter_or_counter_does_not_touch_fail_nothing():
    def run(rows):
        return lambda _: [process("db", node=Node("query", MS, counters={"rows": rows})),
                          process("other")]

    sides = side("a", run(5)), side("b", run(9))
    assert "1 of 2" in verdict("--by=program", "--focus=query", *sides, status=0)
    assert "NOT JUDGED" not in verdict("--by=program", "--metric=rows", *sides, status=1)


def test_group_names_stay_text():
    name = "a|b`<script>[x](http://y)*z*\x1b[31m\n"

    def run(ms, count):
        return lambda _: [process("t", ms, metadata={"<em>": name + "!" * i}) for i in range(count)]

    sides = side("a", run(10, 2)), side("b", run(20, 1))
    text, markdown = (treeprof(*GATE, "--by=meta:<em>", "-f", form, *sides, status=1).stdout
                      for form in ("text", "markdown"))
    assert "\x1b" not in text + markdown and name in groups("--by=meta:<em>", *sides)
    html = execute(require_tool("cmark-gfm"), "--unsafe", "-e", "table", "-e", "autolink",
                   stdin=markdown).stdout
    tags = {each.tag for each in ElementTree.fromstring(f"<div>{html}</div>").iter()}
    assert "table" in tags and not tags & {"script", "a", "em"}, html


@pytest.mark.parametrize("arguments, cause", [
    (["--by=test", "a", "a"], "meta:KEY"), (["--by=meta:", "a", "a"], "meta:KEY"),
    (["--by=meta:test", "a", "a"], "--meta test=VALUE"), (["--allow-missing", "a", "a"], "--by"),
    (["--by=program", "-f", "svg", "a", "a"], "markdown"),
    (["--by=program", "--subtract", "a", "a"], "--subtract"),
    (["--by=program", "a", "b"], "no program in common, as 'one' and 'two'"),
    (["--by=program", "--allow-missing", "--fail-above=1", "a", "b"], "in common"),
    (["--by=program", "--fail-above=1", "a", "empty"], "no *.treeprof file in empty"),
    (["--by=program", "--fail-above=1", "--focus=typo", "a", "a"], "no group can be compared"),
    (["--by=program", "--fail-above=1", "--metric=alloc_bytes", "a", "a"], "alloc_bytes")])
def test_bad_input_keeps_the_output(arguments, cause):
    suite("a", one=1)
    suite("b", two=1)
    Path("empty").mkdir()
    Path("out").write_text("kept")
    result = treeprof("diff", "-o", "out", *arguments, status=2)
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1
    assert Path("out").read_text() == "kept"


@pytest.mark.parametrize("by", [[], ["--by=program"]], ids=len)
@pytest.mark.parametrize("metric, before, after, cause", [
    ("wall", {}, {"complete": False}, "did not reach its exit"),
    ("wall", {"complete": False}, {"complete": False}, None),
    ("wall", {"complete": False}, {}, None),
    ("wall", {}, {"dropped": {"calls": 1}}, "lost figures that a kept"),
    ("wall", {}, {"dropped": {"overflow_calls": 9}}, "--max-memory"),
    ("wall", {"dropped": {"deeper_calls": 9}}, {"dropped": {"deeper_calls": 10}}, None),
    ("wall", {"dropped": {"deeper_calls": 9}}, {"dropped": {"deeper_calls": 90}}, "--max-depth"),
    ("wall", {}, {"dropped": {"records": 9, "signal_calls": 9, "metrics": 9}}, None),
    ("calls", {}, {"dropped": {"signal_calls": 9}}, "signal handlers"),
    ("wall", {"sample": "cpu"}, {"sample": "cpu", "dropped": {"samples": 9}}, "missed"),
    ("alloc_count", {"metrics": ["alloc_count"]},
     {"metrics": ["alloc_count"], "dropped": {"metrics": 1}}, "not kept"),
    ("calls", {}, {"mode": "count"}, None)])
def test_what_the_baseline_did_not_suffer_is_not_judged(by, metric, before, after, cause):
    sides = (side(name, lambda _: [process("t", **how)])
             for name, how in (("a", before), ("b", after)))
    line = verdict(*by, "--metric", metric, *sides, status=2 if cause else 0)
    assert line.startswith("NOT JUDGED:") and cause in line if cause else line.startswith("PASS")
    treeprof("diff", *by, "--metric", metric, "a", "b")


def assert_doubted(cause, *sides):
    """Version 1.0, which had no --by, passed these."""
    line = verdict("--by=program", *sides, status=2)
    assert line.startswith("NOT JUDGED:") and cause in line
    notes = json.loads(treeprof(*GATE, "-f", "json", *sides).stdout)["notes"]
    assert any("may miss a regression" in note and cause in note for note in notes), notes


@pytest.mark.parametrize("before, after, cause", [
    ({}, {"mode": "adaptive"}, "--mode adaptive"),
    ({"metrics": ["alloc_count"]}, {}, "only a took the time to record alloc_count")])
def test_cheaper_recording_is_doubted(before, after, cause):
    assert_doubted(cause, side("a", lambda _: [process("t", **before)]),
                   side("b", lambda _: [process("t", **after)]))


def test_a_child_that_is_killed_on_purpose_excuses_no_other():
    def run(killed):
        return lambda _: [process("t", complete=i >= killed) for i in range(2)]

    usual = side("a", run(1))
    assert verdict(usual, side("b", run(1), runs=7), status=0).startswith("PASS")
    assert "10 times in 5 runs of c, against 5 in 5 of a" in verdict(usual, side("c", run(2)),
                                                                     status=2)


def test_the_noise_excuses_a_rise_only_with_enough_sound_runs():
    def runs(name, *times):
        return side(name, lambda i: [process("t", times[i], complete=times[i] > 20)], len(times))

    few = runs("a", 100, 130)
    assert_doubted("too few runs", few, runs("b", 200, 260))
    assert verdict("--by=program", few, runs("c", 101, 131), status=0).startswith("PASS")
    crashed = runs("d", 100, 100, 10, 100, 100), runs("e", *[120] * 5)
    assert "1 time in 5 runs of d" in verdict("--by=program", *crashed, status=2)
    assert "d: Incomplete" in treeprof(*GATE, *crashed).stdout


def test_a_pass_says_what_it_could_not_have_seen():
    def notes(*sides):
        return " ".join(json.loads(treeprof(*GATE, "-f", "json", *sides).stdout)["notes"])

    steady, noisy = suite("a", t=100), side("b", lambda run: [process("t", 60 + 20 * run)])
    assert notes(steady, suite("c", t=100)) == ""
    assert "noise of a whole run is over 10%" in notes(steady, noisy)
    assert "compared with itself" in notes(steady, steady)
    assert "2 in d, but only 1 in a" in notes(suite("d", t=100, u=100), steady)


def test_a_new_test_must_not_crash():
    sides = suite("a", t=100), side("b", lambda _: [process("t"), process("new", complete=False)])
    assert "new: a process did not reach its exit" in verdict("--by=program", *sides, status=2)
    assert verdict("--by=program", "--allow-missing", *sides, status=0).startswith("PASS")


def test_a_lean_build_is_not_judged_against_a_plain_one():
    plain, lean = (record(compile_program("report/stages.c", build=build)).file
                   for build in (Build(), LEAN))
    assert "flags --lean" in verdict("--metric=calls", plain, lean, status=2)


def ends_as_told():
    return compile_text(r"""
        #include <stdlib.h>
        #include <string.h>
        #include <sys/wait.h>
        #include <unistd.h>
        __attribute__((noinline)) static void step(void) { usleep(100); }
        int main(void)
        {
            const char *end = getenv("END") ? getenv("END") : "0";
            pid_t worker = fork();
            step();
            if (worker == 0)
                return 0;
            waitpid(worker, NULL, 0);
            if (strcmp(end, "abort") == 0)
                abort();
            if (atoi(end) == 0)
                step();
            return atoi(end);
        }""")


@pytest.mark.parametrize("before, after, cause", [
    ("0", "abort", f"was ended by signal {signal.SIGABRT:d} (Aborted): 1 time in 1 run of b"),
    ("0", "3", "exited with status 3"), ("3", "4", "exited with status 4"), ("3", "3", None)])
def test_real_endings(before, after, cause):
    for name, end in ("a", before), ("b", after):
        treeprof("run", "-o", f"{name}/", ends_as_told(), env={"END": end}, status=None)
    result = treeprof(*GATE, "--metric=calls", "-o", "out.json", "a", "b", status=2 if cause else 0)
    report = json.loads(Path("out.json").read_text())
    if cause:
        assert cause in result.stderr and cause in report["not_judged"][0]
    else:
        assert report["not_judged"] == [] and "was 3." in report["notes"][0]


@pytest.mark.parametrize("complete, end, status", [
    ((True, True), "3", 0), ((True, False), "abort", 0), ((True, True), "abort", 2)])
def test_a_baseline_that_does_not_say_how_it_ended(complete, end, status):
    """As version 1.0 wrote them."""
    side("a", lambda _: [process("t", node=Node("step", calls=2), complete=each)
                         for each in complete], runs=1)
    treeprof("run", "-o", "b/", ends_as_told(), env={"END": end}, status=None)
    treeprof(*GATE, "--metric=calls", "a", "b", status=status)


def test_a_note_names_each_group_once():
    folder = side("a", lambda _: [process("t", warnings=["Careful."]), process("u")])
    assert "\nt: a: Careful." in treeprof("diff", "--by=program", folder, folder).stdout


def test_snapshots_compare_but_a_run_that_has_not_ended_does_not():
    program = compile_text(r"""
        #include <stdlib.h>
        int main(int argc, char **argv) { return argc > 1 ? system(argv[1]) : 0; }""")
    finished = record(program).file
    gate = f"{TREEPROF} diff --metric calls --fail-above 10 {finished}"
    treeprof("run", "-o", "live.treeprof", program,
             f"{TREEPROF} ctl $PPID snapshot copy.treeprof; {gate} live.treeprof >live.txt; true")
    assert re.search("NOT JUDGED: .* is still running", Path("live.txt").read_text())
    assert verdict("--metric=calls", finished, "copy.treeprof", status=0).startswith("PASS")


def test_real_ctest_repeats_in_parallel():
    Path("CTestTestfile.cmake").write_text(
        "".join(f'add_test({name} "{ends_as_told()}" {name})\n' for name in ("one", "two")))
    treeprof("run", "-o", "a/", "--", require_tool("ctest"), "-j2", "--repeat", "until-fail:3")
    for by, count, calls in ("command", 2, 3), ("program", 1, 6):
        found = groups("--by", by, "--metric=calls", "a", "a").values()
        assert [group["runs"]["after"] for group in found] == [3] * count
        assert {each["calls"]["after"] for group in found for each in group["functions"]
                if each["name"] == "step"} == {calls}
