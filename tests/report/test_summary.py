"""report --view summary, and what run prints."""
import random
import re
import shlex
from pathlib import Path

import pytest

from support import TREEPROF, compile_text, execute, record_with_run, require_tool, treeprof
from support.mpi import LIBRARIES, LOCAL_ONLY
from support.synthetic import ESTIMATED, Event, Lock, Node, Process, Thread, rich_process, write
from support.text import parse_table

pytestmark = pytest.mark.command

MS = 10**6
FILE = Path("it's.treeprof")
LIBC = {"module": "/lib/libc.so.6", "kind": "sampled", "calls": 0, "flags": ESTIMATED}
CALLERS = "function < main callers"

SERVER = r"""
    #include "testing.h"
    #include <pthread.h>
    static NOINLINE void crunch(void) { spin_ms(60); }
    static NOINLINE void ask_database(void) { sleep_ms(60); }
    static NOINLINE void serve(void) { crunch(); ask_database(); }
    static _Atomic int started;
    static NOINLINE void *await_jobs(void *unused) { started++; pause(); return unused; }
    int main(void)
    {
        pthread_t thread;
        for (int i = 0; i < 3; i++)
            pthread_create(&thread, NULL, await_jobs, NULL);
        while (started < 3)
            sleep_ms(1);
        serve();
    }
"""


def summary(*parts, options=()):
    return treeprof("report", "--view", "summary", write(FILE, *parts), *options).stdout


def rows(text, column="%", name=CALLERS):
    return [(label, cells[column]) for label, cells in parse_table(text, name)]


def waits(text):
    return rows(text[re.search(r" waited .*\n", text).end():], "wait")


def next_command(text):
    return shlex.split(text.rpartition("\nTo ")[2].partition(":\n")[2].replace("\\\n", ""))


def wrapped(names, *children):
    for name in reversed(names):
        children = [Node(name, children=children)]
    return children[0]


def idle_threads(count=3):
    return [Thread([Node("await_jobs", 1000 * MS, wait=1000 * MS - 9000)], tid=200 + i)
            for i in range(count)]


def test_the_hot_spot_comes_first_however_many_wrappers_it_has():
    text = summary(wrapped([f"wrap{i}" for i in range(30)],
                           Node("parse", 5 * MS, children=[Node("hash", 45 * MS, calls=7)]),
                           Node("run", 35 * MS, children=[Node("hash", 15 * MS, calls=2)])))
    assert rows(text)[:2] == [("hash < parse < wrap29", "60.0%"),
                              ("run < wrap29 < wrap28", "35.0%")]
    first = parse_table(text, CALLERS)[0][1]
    assert (first["self"], first["calls"], first["via"]) == ("60.0 ms", "9", "75%")
    paths = rows(text, name="caller > callee")
    assert re.fullmatch(r"wrap0 > \.\.\. > .* > wrap29", paths[0][0])
    assert paths[1:] == [("  parse > hash", "45.0%"), ("  run", "50.0%"), ("    hash", "15.0%")]


def test_idle_threads_are_left_out_of_the_waits():
    busy = Thread([Node("main", 600 * MS, children=[Node("fetch", 400 * MS, wait=400 * MS)])])
    text = summary(busy, *idle_threads())
    assert rows(text) == [("main", "100.0%")]
    assert "The busy thread waited 400 ms, 40.0% of its time" in text
    assert waits(text) == [("fetch < main", "400 ms")]
    assert "Idle, and left out: 3 threads that waited 3.00 s, in await_jobs." in text
    assert next_command(text) == "treeprof run --with locks,io,sched -- ./app".split()


def test_threads_that_do_the_work_or_wait_for_a_lock_are_not_idle():
    pool = [Thread([Node("worker", 1000 * MS, wait=980 * MS)], tid=i) for i in range(1, 50)]
    assert "Idle" not in summary(Thread([Node("main", 500 * MS)]), *pool)
    assert "Idle" not in summary(*idle_threads())
    blocked = Node("worker", 900 * MS, wait=900 * MS, metrics={"lock_wait_ns": 900 * MS})
    text = summary(Process([Thread([Node("main", 900 * MS)]), Thread([blocked], tid=2)],
                           metrics=["lock_wait_ns"]))
    assert "The 2 threads waited 900 ms, 50.0% of their time: lock 900 ms." in text


def test_wait_in_code_that_computes_is_put_down_to_a_busy_machine():
    def said(*children, metrics=()):
        text = summary(Process([Thread([Node("main", children=children)])], metrics=metrics))
        return re.findall(r"(\S+) of the wait was amid computation, perhaps for a free CPU", text)

    crunch, fetch = Node("crunch", 400 * MS, wait=300 * MS), Node("fetch", 101 * MS, wait=100 * MS)
    assert said(crunch) == ["100.0%"] and said(crunch, fetch) == ["75.0%"]
    assert said(Node("crunch", 400 * MS), fetch) == []
    assert said(crunch, metrics=["queue_ns"]) == []
    sampled = Node("crunch", 300 * MS, wait=300 * MS, children=[Node("memcmp", 100 * MS, **LIBC)])
    assert said(sampled) == ["100.0%"]
    locked = Node("crunch", 400 * MS, wait=300 * MS, metrics={"lock_wait_ns": 200 * MS})
    assert said(locked, metrics=["lock_wait_ns"]) == ["33.3%"]


def test_the_runtime_counts_as_its_entry_points():
    malloc = Node("malloc", 10 * MS, children=[Node("_int_malloc", 60 * MS, **LIBC)], **LIBC)
    futex = Node("futex_wait", 50 * MS, wait=50 * MS, **LIBC)
    sleep = Node("pthread_cond_wait", children=[futex], **LIBC)
    text = summary(Node("main", 30 * MS, children=[Node("grow", children=[malloc, sleep])]))
    assert rows(text, "self")[0] == ("malloc < grow < main", "~70.0 ms")
    assert waits(text) == [("pthread_cond_wait < grow < main", "50.0 ms")]
    assert "_int_malloc" not in text and "futex" not in text


def test_functions_are_ranked_without_the_hooks_cost():
    text = summary(Node("main", children=[Node("tiny", 70 * MS, calls=10**6, overhead=60 * MS),
                                          Node("heavy", 30 * MS)]))
    assert "less the hooks' cost" in text and "60.0% of CPU time" in text
    assert rows(text, "self") == [("heavy < main", "~30.0 ms"), ("tiny < main", "!~10.0 ms")]
    assert rows(text)[0][1] == "75.0%"
    assert next_command(text) == ["treeprof", "flags", "--lean"]


def test_trust_rests_on_the_samples_of_cpu_time_alone():
    def sampled(count):
        work = Node("work", count * MS, samples=count, **LIBC)
        rest = Node("rest", 9000 * MS, wait=9000 * MS, samples=9000, **LIBC)
        return summary(Process([Thread([Node("main", children=[work, rest])])], sample="wall"))

    assert "With 900 samples of CPU time, an estimate of 10% may be 2.0 points off." in sampled(900)
    assert "Only 12 samples of CPU time" in sampled(12)


def test_recursion_is_folded_in_the_paths():
    tree = Node("leaf", 40 * MS)
    for _ in range(20):
        tree = Node("eval", MS, children=[Node("apply", 2 * MS, children=[tree])])
    text = summary(Node("main", children=[tree]))
    assert sorted(rows(text, "self")) == [
        ("apply < eval < apply", "40.0 ms"), ("eval < apply < eval", "20.0 ms"),
        ("leaf < apply < eval", "40.0 ms")]
    assert "with recursion folded" in text
    assert rows(text, "total", "caller > callee") == [
        ("main > eval", "100 ms"), ("  apply", "≥ 80.0 ms"), ("    leaf", "40.0 ms")]


@pytest.mark.parametrize("name", ["parse", "ns::Box<int>::operator[](long) const", "a.part.0"])
def test_the_next_command_works_for_any_name(name):
    text = summary(Node("main", 30 * MS, children=[Node(name, 40 * MS), Node("parse2", 30 * MS)]))
    shown = treeprof(*next_command(text)[1:]).stdout
    assert "40.0 ms" in shown and "parse2" not in shown


def test_what_else_was_recorded():
    locks = [Lock("table", 30 * MS), Lock("log", 10 * MS, address=64)]
    lookup = Node("lookup", 50 * MS, wait=40 * MS, counters={"rows": 90}, latency={900: 12},
                  calls=12, metrics={"lock_wait_ns": 40 * MS, "faults_minor": 7}, children=[
                      Node("std::mutex::lock()", locks=locks)])
    store = Node("store", 50 * MS, locks=[Lock("table", 30 * MS, held=True)], counters={"rows": 10},
                 metrics={"peak_bytes": 3 << 20, "live_bytes": 1024})
    thread = Thread([Node("main", children=[lookup, store])],
                    events=[Event(10, 9 * MS, 2 * MS, lookup, flags=2)])
    text = summary(Process([thread], metrics=["lock_wait_ns", "peak_bytes", "live_bytes"]))
    for sentence in [
            "Locks: 40.0 ms of wait, 75.0% of it for table (mutex); most wanted by lookup, held by "
            "store.",
            "Heap at its peak: 3.00 MiB (100.0% in store). Leaked at exit: 1.00 KiB (100.0% in ",
            "Traces: 1 kept. The slowest, lookup, took 9.00 ms, of which it waited 7.00 ms.",
            "Counters: rows 100 (90.0% in lookup).", "Metrics: faults_minor 7 (100.0% in lookup).",
            "Latency of lookup"]:
        assert sentence in text
    assert treeprof(*next_command(text)[1:]).stdout


def test_another_run_keeps_what_was_recorded():
    text = summary(Process([Thread([Node("main", 90 * MS, wait=80 * MS)])], mode="adaptive",
                           metrics=["lock_wait_ns", "barrier_ns"], command=["./app", "a b"]))
    assert next_command(text) == ["treeprof", "run", "--mode", "adaptive", "--with",
                                  "locks,io,sched,openmp", "--", "./app", "a b"]


@pytest.mark.parametrize("words", [["-e", "a\nb"], ["\x1b"], ["--option=value"] * 30])
def test_a_command_that_cannot_be_shown_whole_is_not_offered(words):
    waiting = Thread([Node("main", 90 * MS, wait=80 * MS)])
    assert next_command(summary(Process([waiting], command=["app", *words])))[-1] == "COMMAND"


def test_ranks_are_compared_by_cpu_time():
    text = summary(*[Process([Thread([Node("main", 90 * MS, wait=wait * MS)])], rank=rank,
                             host=f"n{rank}") for rank, wait in enumerate([60, 0, 60])])
    assert "3 ranks, cpu of each: min 30.0 ms, mean 50.0 ms, max 90.0 ms (rank 1 on n1)." in text


def test_other_metrics_and_no_times():
    tree = Node("main", 90 * MS, children=[Node("often", 10 * MS, calls=99)])
    assert rows(summary(tree, options=["--metric", "calls"]))[0] == ("often < main", "99.0%")
    counted = summary(Process([Thread([Node("main", children=[Node("often", calls=99)])])],
                              mode="count"))
    assert rows(counted, "count")[0] == ("often < main", "99") and "wait" not in counted
    assert next_command(counted) == "treeprof run --mode adaptive -- ./app".split()
    assert "Nothing to show" in summary(tree, options=["--focus", "absent"])


@pytest.mark.parametrize("width", [0, 1, 10, 30, 60, 80, 200])
def test_it_never_takes_over_40_lines(width):
    chance = random.Random(width)

    def grow(depth):
        wall = chance.randrange(1, 100) * MS
        return Node(f"space::Class{chance.randrange(9)}::method\x1b{chance.randrange(99)}()", wall,
                    wait=wall // chance.randint(1, 3), overhead=wall // 4, address=depth,
                    counters={f"counter{chance.randrange(30)}": 5},
                    children=[grow(depth + 1) for _ in range(3 - depth)])

    processes = [rich_process(rank) for rank in range(3)] + [
        Process([Thread([grow(0)]), *idle_threads()], command=["./app", "x" * 300],
                warnings=[f"Warning number {i} is a long one. " * 3 for i in range(60)])]
    text = summary(*processes, options=["--width", width])
    assert len(text.splitlines()) <= 40 and "\x1b" not in text
    if not 0 < width < 30:
        assert "method" in text and re.search(r"\d+ more remarks did", text) and "\nTo " in text


@pytest.mark.parametrize("options", [[], ["--mode", "adaptive"], ["--sample", "wall"],
                                     ["--with", "locks,io,sched,heap", "--trace", "serve"]])
def test_run_ends_with_the_summary(options):
    run = record_with_run(compile_text(SERVER), options=options)
    assert len(run.stderr.splitlines()) <= 40
    assert "crunch" in rows(run.stderr)[0][0]
    assert any("ask_database" in label for label, _ in waits(run.stderr))
    if "--with" in options:
        assert all(word in run.stderr for word in ("Locks:", "I/O:", "Heap", "Traces:", "Sched"))
    else:
        assert re.search(r"Idle, and left out: 3 threads .* in await_jobs", run.stderr)
    assert treeprof("report", "--view", "summary", run.file.relative_to(Path.cwd())).stdout in (
        run.stderr)
    treeprof(*next_command(run.stderr.partition("treeprof: wrote")[0])[1:])


def test_the_summary_tells_of_io_and_of_code_without_hooks():
    source = r"""
        #include "testing.h"
        #include <pthread.h>
        static UNTRACED void *unseen(void *unused) { spin_ms(60); return unused; }
        int main(void)
        {
            pthread_t thread;
            pthread_create(&thread, NULL, unseen, NULL);
            REQUIRE(write(STDOUT_FILENO, "hello", 5) == 5);
            return pthread_join(thread, NULL);
        }
    """
    program = compile_text(source)
    text = record_with_run(program, options=["--with", "io"]).stderr
    assert "I/O: 0 B read and 5 B written, in 1 call" in text
    assert rows(text)[0][0] == "[no hooks: use --sample cpu]"
    assert f"treeprof run --sample cpu --with io -- {program}\n" in text


@pytest.mark.parametrize("mpi", LIBRARIES, ids=str)
@pytest.mark.parametrize("output", ["out/%r.treeprof", "out/%r/p.treeprof", "%r.treeprof"])
def test_a_job_prints_one_line_and_no_summary_per_rank(mpi, output):
    job = execute(require_tool(f"mpiexec.{mpi}"), *mpi.launcher_options, "-n", 3, TREEPROF, "run",
                  "-o", output, "--", compile_text(SERVER), env=LOCAL_ONLY)
    [line] = job.stderr.splitlines()
    command = line.partition("next: treeprof ")[2]
    assert "3 ranks, cpu of each" in execute("sh", "-c", f'"$0" {command}', TREEPROF).stdout


@pytest.mark.parametrize("variables, lines", [
    ({"PMI_RANK": 0, "PMI_SIZE": 1}, None), ({"SLURM_PROCID": 0}, None),
    ({"SLURM_PROCID": 0, "SLURM_STEP_NUM_TASKS": 8}, 1), ({"PALS_RANKID": 0}, 1),
    ({"FLUX_TASK_RANK": 5}, 0)])
def test_only_a_lone_rank_prints_a_summary(variables, lines):
    text = record_with_run(compile_text(SERVER), env=variables).stderr
    assert "crunch" in text if lines is None else len(text.splitlines()) == lines
