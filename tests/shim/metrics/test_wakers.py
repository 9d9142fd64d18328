"""--with locks: who ended each wait, in the tree and on the timeline."""
import json
import re
from pathlib import Path

import pytest

from shim.metrics.test_metrics import accounts, lock_uses
from support import compile_program, compile_text, record_with_run, treeprof
from support.exports.readers import export, trace_processor
from support.statistical import expect_estimate, statistical
from support.synthetic import Lock, Node, write

# For each waiting function: the kind and name of what it waits for, its waker, and how often.
WAITS = {"take": ("condition", "[first used in take]", "put", 2),
         "pass_gate": ("condition", "opened", "open_gate", 2),
         "arrive_early": ("barrier", "round_end", "arrive_late", 6),
         "join": ("join", "[first used in join]", "dawdle", 1)}


def run_wakers(*options, arguments=()):
    program = compile_program("shim/metrics/wakers.c")
    return record_with_run(program, *arguments, options=["--with", "locks", *options])


@statistical
@pytest.mark.parametrize("option", ["--mode=exact", "--mode=count", "--sample=cpu"])
def test_each_wait_has_its_waker(option):
    run = run_wakers(option)
    truth = accounts(run)
    for waiter, (kind, name, waker, times) in WAITS.items():
        for function, role in ((waiter, "waiter"), (waker, "waker")):
            uses = [use for use in lock_uses(run.profile, function, role) if use["kind"] == kind]
            if option == "--sample=cpu" and function == "join":  # Its wait is in an inlined helper.
                uses = lock_uses(run.profile, "run_thread", role)
            assert sum(use["contentions"] for use in uses) == times, function
            assert kind == "join" or {use["name"] for use in uses} == {name}
            expect_estimate(sum(use["wait_ns"] for use in uses),
                            pytest.approx(truth[waiter]["wall"], rel=0.05), function)
    uses = [use for thread in run.profile.threads for use in thread.data["locks"]]
    assert [use["role"] for use in uses if use["name"] == "never"] == ["waiter"]
    assert not any(node.metrics["lock_contentions"] for node in run.profile.named("arrive_early"))
    view = treeprof("report", "--view", "locks", run.file).stdout
    assert re.search(r" opened \(condition\)\n.* waited in pass_gate < worker\n"
                     r".* woken by open_gate < main\n", view)


def test_a_lock_on_the_heap_is_named_past_its_wrappers():
    program = compile_text("""
        #include <condition_variable>
        #include <memory>
        struct Mailbox {
            std::mutex mutex;
            std::condition_variable arrived;
            void fetch() {
                std::unique_lock<std::mutex> lock(mutex);
                arrived.wait_for(lock, std::chrono::milliseconds(1));
            }
        };
        int main() {
            auto one = std::make_unique<Mailbox>(), other = std::make_unique<Mailbox>();
            one->fetch();
            other->fetch();
        }""", "mailbox.cpp")
    run = record_with_run(program, options=["--with", "locks"])
    view = treeprof("report", "--view", "locks", run.file).stdout
    assert re.search(r" 2  \[(first )?used in Mailbox::fetch\] \(condition\)\n", view)


def test_a_trace_shows_the_cause_and_the_waker():
    run = run_wakers("--trace", "worker")
    text = treeprof("report", "--show-trace", 1, "--width", 0, run.file).stdout
    main = rf"thread=\S+ \(tid {run.profile.process.pid}\)"
    assert re.search(rf"take\n.*\[wait for condition first used in take\]  waker=put  {main}", text)
    assert re.search(rf"\[wait for barrier round_end\]  waker=arrive_late  {main}", text)


@pytest.mark.parametrize("format_name", ["perfetto", "chrome"])
def test_exports_draw_an_arrow_from_waker_to_waiter(format_name):
    run = run_wakers("--timeline")
    # In Chrome's format an arrow joins two instants, inside the calls.
    end = "parent_id" if format_name == "chrome" else "id"
    (arrows,) = trace_processor(export(format_name, run.file, to="trace"), f"""
        select waker.name, wait.name, count(*) from flow
        join slice a on a.id = slice_out left join slice waker on waker.id = a.{end}
        join slice b on b.id = slice_in join slice wait on wait.id = b.{end} group by 1, 2""")
    found = {wait: (waker, times) for waker, wait, times in arrows}
    for kind, name, waker, times in WAITS.values():
        # A joined thread's function has returned by then, so its arrow leaves no call.
        waker = waker if kind != "join" else "flow" if format_name == "perfetto" else None
        assert found[f"[wait for {kind} {name.strip('[]')}]"] == (waker, times)


def test_waits_under_the_shortest_duration_are_left_off():
    run = run_wakers("--timeline", "--min-duration=90ms")
    events = json.loads(treeprof("export", "-f", "chrome", run.file).stdout)["traceEvents"]
    waits = [event["dur"] for event in events if event["name"].startswith("[wait for")]
    assert len(waits) >= 11 and min(waits) >= 89_000
    assert "timeline_marks" not in run.profile.process.dropped


def test_a_trace_callback_is_called_as_without_waits():
    assert run_wakers(arguments=["worker"]).profile.calls("take") == 2


def test_a_program_that_was_not_recompiled_has_its_waiters_too():
    program = compile_program("shim/metrics/wakers.c", instrument=False)
    run = record_with_run(program, options=["--with", "locks,io"])
    view = treeprof("report", "--view", "locks", run.file).stdout
    assert re.search(r" 2  opened \(condition\)\n.* 2 +waited in \[top level\]\n"
                     r".* 2 +woken by \[top level\]\n", view)
    assert "(join)" not in view


def test_a_thread_wakes_its_joiner_by_its_function_and_not_by_an_earlier_call():
    program = compile_text("""
        #include "testing.h"
        static NOINLINE void work(void) { usleep(300000); }
        static UNTRACED void *start(void *unused) { usleep(1); work(); return unused; }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, NULL, start, NULL);
            return pthread_join(thread, NULL);
        }""")
    run = record_with_run(program, options=["--with", "locks,io"])
    assert "woken by work\n" in treeprof("report", "--view", "locks", run.file).stdout


def test_holders_share_no_more_than_the_wait():
    holders = [Node(name, locks=[Lock("cache", ns, held=True)])
               for name, ns in (("fill", 6000), ("evict", 2000))]
    path = write(Path("held"), Node("get", 1000, wait=1000, locks=[Lock("cache", 1000)]), *holders)
    view = treeprof("report", "--view", "locks", path).stdout
    assert re.findall(r"(\S+)%.* held by (\w+)", view) == [("75.0", "fill"), ("25.0", "evict")]


def test_a_locks_library_is_not_read_once_the_lock_is_released():
    library = compile_text("#include <pthread.h>\npthread_mutex_t plugin_lock;", shared=True)
    run = record_with_run(compile_program("shim/metrics/unloaded_lock.c"), library,
                          options=["--with", "locks"])
    for function, role in (("waiter", "waiter"), ("main", "holder")):
        uses = [use for use in lock_uses(run.profile, function, role) if use["kind"] == "mutex"]
        assert [(use["name"], use["contentions"]) for use in uses] == [("plugin_lock", 1)]
