"""--timeline: what it keeps, what is evicted at the cap, and what survives a kill."""
import random
import signal
import time
from pathlib import Path
from typing import Any

import pytest

from support import (Build, Recording, compile_program, preload_variables, record,
                     record_with_run, treeprof)
from support.shim import each_build, started
from support.slices import Timeline

MS = 1_000_000
BASICS = "main(basics(pair(leaf leaf) sleeper spinner annotated(leaf) pair(leaf leaf)))"
PHASE_PARENTS = {"leaf": "pair", "pair": "phase", "sleeper": "phase", "phase": "phases"}


def scenes(build: Build = Build()) -> Path:
    return compile_program("shim/timeline/scenes.c", build=build)


def play(*scene: str | int, **settings: Any) -> tuple[Recording, Timeline]:
    run = record(scenes(), *scene, timeline=1, **settings)
    return run, Timeline(*run.files)


def assert_parents(timeline: Timeline, parents: dict[str, str]) -> None:
    for each in timeline.slices:
        if each.name in parents:
            assert each.parent and each.parent.name == parents[each.name]


@each_build
def test_calls_are_kept_in_order(build: Build) -> None:
    run = record(scenes(build), "basics", timeline=1)
    assert Timeline(run.file).outlines() == [BASICS]
    assert run.profile.process.dropped == {}


@pytest.mark.parametrize("mode", ["exact", "adaptive"])
def test_times_agree_with_the_tree_and_the_program(mode: str) -> None:
    run, timeline = play("basics", mode=mode)
    sleeper, spinner = timeline.only("sleeper"), timeline.only("spinner")
    assert sleeper.wall >= 39 * MS and sleeper.cpu < 3 * MS
    assert spinner.cpu == pytest.approx(30 * MS, rel=0.15)
    elapsed = int(Path("notes.txt").read_text().split()[1])
    assert timeline.only("basics").wall >= 0.99 * elapsed
    for name in ("sleeper", "spinner", "basics"):
        node, = run.profile.named(name)
        assert timeline.only(name).wall == pytest.approx(node.wall_ns, rel=0.01)
        assert timeline.only(name).cpu == pytest.approx(node.cpu_ns, abs=MS)


def test_run_options_and_summary() -> None:
    run = record_with_run(scenes(), "basics", options=["--timeline"])
    assert Timeline(run.file).outlines() == [BASICS]
    assert "Timeline: 12 calls" in treeprof("report", run.file).stdout


def test_tags_records_and_categories() -> None:
    _, timeline = play("marks")
    for number, query in enumerate(timeline.named("query"), 1):
        assert (query.category, query.outline()) == ("database", "query(leaf)")
        assert query.args == {
            "tag": number, "category": "database", "rows": -number, "ratio": 0.5, "empty": "",
            "sql": "select a, b, c from a_table_with_a_long_name where id = ?", "raw": "00ff10"}
    assert len(timeline.named("query")) == 2
    assert timeline.only("produce").args == {"tag": "jobs"}


def test_instants_gauges_and_flows() -> None:
    run, timeline = play("marks")
    instants = [event for event in timeline.phase("i") if event["cat"] != "flow"]
    assert [(event["name"], event.get("args")) for event in instants] == [
        ("ready", None), ("miss", {"tag": "a key of more than fifteen bytes"}),
        ("miss", {"tag": 5})]
    assert [(event["name"], event["args"]) for event in timeline.phase("C")] == [
        ("queue", {"jobs": 3}), ("queue", {"jobs": 1.5})]
    for phase, name in (("s", "produce"), ("f", "consume")):
        end, = timeline.phase(phase)
        assert timeline.only(name).start <= end["ts"] * 1000 <= timeline.only(name).end
    assert run.profile.find("main/marks/produce[jobs]").counters == {"ready": 1, "miss": 2}


def test_without_a_timeline_events_are_only_counted() -> None:
    run = record(scenes(), "marks")
    assert run.profile.find("main/marks/produce[jobs]").counters == {"ready": 1, "miss": 2}
    assert "--timeline" in treeprof("export", "--format", "perfetto", run.file, status=2).stderr
    assert "--trace" in treeprof("report", "--view", "traces", run.file, status=2).stderr


def test_count_mode_says_that_it_has_no_timeline() -> None:
    run = record(scenes(), "marks", timeline=1, mode="count")
    assert "--timeline" in run.stderr and run.profile.calls("query[1]") == 1


def test_a_call_keeps_its_first_records() -> None:
    run, timeline = play("many_records", 1000)
    args = timeline.only("many_records").args
    assert args.pop("huge") == "x" * 4096
    assert list(args.values()) == list(range(254))
    assert run.profile.process.dropped["timeline_marks"] == 1000 - 254


@pytest.mark.parametrize("scene, threads", [("phases", 1), ("parallel_phases", 4)])
@pytest.mark.parametrize("cap", [400, 5000])
def test_at_the_cap_the_outline_stays(scene: str, threads: int, cap: int) -> None:
    run, timeline = play(scene, 5000, max_events=cap)
    assert run.profile.calls("leaf") == threads * 100_000
    assert [each.args for each in timeline.named("phase")] == [
        {"number": number} for number in range(10)] * threads
    assert len(timeline.named("sleeper")) == 10 * threads
    assert 0.5 * cap <= len(timeline.slices) + 10 * threads <= cap
    assert_parents(timeline, PHASE_PARENTS)
    all_calls = sum(node.calls for node in run.profile.nodes)
    assert run.profile.process.dropped["timeline_calls"] == all_calls - len(timeline.slices)
    assert f"reached its cap of {cap:,} events" in treeprof("report", run.file).stdout


def test_retired_functions_leave_the_other_calls_whole() -> None:
    _, timeline = play("phases", 5000, mode="adaptive")
    assert len(timeline.named("phase")) == len(timeline.named("sleeper")) == 10
    assert_parents(timeline, {"sleeper": "phase", "phase": "phases", "phases": "main"})
    assert all(not each.args.get("unfinished") for each in timeline.named("phase"))


def test_a_chain_of_equal_calls_past_the_cap_keeps_its_outer_end() -> None:
    _, timeline = play("jumps", 70_000, max_events=100)
    assert timeline.slices[0].name == "main"
    assert_parents(timeline, {"jumps": "main"})


def test_a_cap_of_one_keeps_the_root() -> None:
    assert play("basics", max_events=1)[1].outlines() == ["main"]


def test_frequent_marks_thin_out_over_the_whole_run() -> None:
    run, timeline = play("gauges", 200_000, max_events=1000)
    values = [event["args"]["value"] for event in timeline.phase("C")]
    assert values == sorted(values) and {value // 20_000 for value in values} == set(range(10))
    assert len(timeline.phase("i")) == len(timeline.named("sleeper")) == 10
    assert run.profile.process.dropped["timeline_marks"] == 200_000 - len(values)


def test_min_duration_drops_short_calls() -> None:
    run, timeline = play("phases", 100, min_duration="10ms")
    assert len(timeline.named("phase")) == len(timeline.named("sleeper")) == 10
    assert min(each.wall for each in timeline.slices) >= 9.9 * MS
    assert run.profile.calls("leaf") == 2000
    assert run.profile.process.dropped == {"timeline_short_calls": 3022 - len(timeline.slices)}


def test_open_calls_survive_a_kill() -> None:
    run, timeline = play("killed", status=-signal.SIGKILL)
    assert timeline.outlines() == ["main(killed(pair(leaf leaf) doomed(sleeper spinner)))"]
    doomed = timeline.only("doomed")
    assert doomed.args == {"tag": "last", "unfinished": 1, "id": "request-7"}
    assert doomed.wall >= 59 * MS and doomed.cpu == pytest.approx(20 * MS, rel=0.25)
    assert "unfinished" not in timeline.only("spinner").args
    treeprof("seal", run.file)
    assert Timeline(run.file).only("doomed").args == doomed.args


def test_a_busy_program_read_live_and_killed_at_random() -> None:
    parents = {"leaf": "pair", "pair": "churn"}
    moments = random.Random(7)
    for attempt in range(8):
        file = Path(f"{attempt}.treeprof")
        variables = preload_variables(output=file, timeline=1, max_events=2000)
        with started(scenes(), "busy", env=variables):
            time.sleep(moments.uniform(0.005, 0.05))
            assert_parents(Timeline(file), parents)
        timeline = Timeline(file)
        assert_parents(timeline, parents)
        assert timeline.only("busy").args == {"unfinished": 1} and len(timeline.slices) <= 2000


def test_ended_threads_keep_their_own_tracks() -> None:
    run, timeline = play("threads", 1500)
    workers = [track for track in timeline.tracks if track.slices[0].name == "worker"]
    assert sorted(track.slices[0].args["index"] for track in workers) == list(range(1500))
    for track in workers:
        assert track.outline() == "worker(pair(leaf leaf))"
        assert track.name == f"worker-{track.slices[0].args['index']}"
    assert run.profile.calls("leaf") == 3000
    assert sum(thread.merged for thread in run.profile.threads) == 1501


def test_a_fiber_has_its_own_track() -> None:
    _, timeline = play("fibers")
    assert timeline.outlines() == ["main(fibers(spinner))", "parse(spinner leaf)"]
    assert any("parser" in track.name for track in timeline.tracks)
    parse = timeline.only("parse")
    assert parse.wall >= 69 * MS and parse.cpu == pytest.approx(10 * MS, rel=0.3)
    assert timeline.only("fibers").cpu == pytest.approx(60 * MS, rel=0.1)


def test_a_reset_empties_the_timeline_and_lifts_its_floor() -> None:
    run, timeline = play("reset", 100_000, max_events=100)
    assert timeline.outlines() == ["main(reset(after))"]
    assert run.profile.process.dropped == {}


def test_take_splits_the_timeline() -> None:
    _, timeline = play("take")
    assert Timeline("first.treeprof").outlines() == ["main(take(before))"]
    assert timeline.outlines() == ["main(take(after))"]


def test_a_stop_leaves_a_gap() -> None:
    _, timeline = play("stop")
    assert timeline.outlines() == ["main(stop(before)) main(stop(after))"]
    first, second = timeline.named("main")
    assert second.start - first.end >= 49 * MS and not timeline.phase("i")


def test_a_child_has_its_own_timeline_on_the_same_axis() -> None:
    _, timeline = play("forks")
    assert timeline.outlines() == ["main(forks(before after))", "main(forks(leaf))"]
    assert timeline.only("before").end < timeline.only("leaf").start < timeline.only("after").start


@pytest.mark.parametrize("max_depth", [1024, 5])
def test_calls_end_at_a_jump(max_depth: int) -> None:
    _, timeline = play("jumps", 100, max_depth=max_depth)
    assert timeline.outlines() == [f"main(jumps({'descend(' * 99}descend{')' * 99} after))"]


def test_the_file_stops_growing_at_the_cap() -> None:
    run = record(scenes(), "killed", 1_000_000, timeline=1, max_events=20_000,
                 status=-signal.SIGKILL)
    assert run.file.stat().st_blocks * 512 < 2 << 20


@pytest.mark.command
def test_a_damaged_timeline_is_refused_or_read() -> None:
    run = record(scenes(), "killed", timeline=1, trace="pair", slowest=1, status=-signal.SIGKILL)
    with open(run.file, "rb") as file:
        file.seek(16)
        length = int.from_bytes(file.read(8), "little")
        file.seek(0)
        whole = file.read(length)
    words = [at for at in range(64, length, 8) if any(whole[at:at + 8])]
    chance, opened = random.Random(1), 0
    for _ in range(120):
        damaged = bytearray(whole)
        for at in chance.sample(words, 3):
            other = chance.choice(words)
            damaged[at:at + 8] = chance.choice([whole[other:other + 8], chance.randbytes(8)])
        Path("damaged.treeprof").write_bytes(damaged)
        command = chance.choice([["export", "--format", "chrome"], ["report", "--show-trace", "1"]])
        status = treeprof(*command, "damaged.treeprof", status=None, timeout=30).status
        assert status in (0, 2)
        opened += status == 0
    assert opened > 15
