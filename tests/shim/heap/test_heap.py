"""--with heap in scenes whose figures are known, from the shim to each view."""
import json
import re
import statistics
import subprocess

import pytest

from support import (TREEPROF, compile_program, compile_text, environment, execute, load, record,
                     record_with_run, treeprof)
from support.exports.readers import export, pprof, pprof_top, trace_processor
from support.terminal import private_terminal

pytestmark = pytest.mark.command


def play(scene, count=0, *options, **how):
    return record_with_run(compile_program("shim/heap/holds.c"), scene, count,
                           options=["-q", "--with", "heap", *options], **how)


def figure(forest, function, metric):
    return sum(node.metrics[metric] for node in forest.named(function))


def test_the_view_names_the_peak_the_leak_and_the_churn():
    run = play("story", 100)
    peak, leaks, churn = treeprof("report", "--view", "heap", run.file).stdout.split("\n\n")[1:4]
    assert re.search(r"At the peak: 977 KiB\n.*\n100.0% +977 KiB +load_cache < story < main", peak)
    assert re.search(r"Leaked at exit: 2.93 KiB in 3 blocks\n.*\n100.0% +2.93 KiB +3 +lose_track <",
                     leaks)
    assert re.search(r"Temporary: 1,001 of 1,103 .*\n.*\n99.9% +1,000 +1,000 +churn <", churn)
    assert "Live at the end" in treeprof("report", "--view", "heap", "full.snapshot").stdout
    plain = record(compile_program("shim/heap/holds.c"), "story").file
    assert "--with heap" in treeprof("report", "--view", "heap", plain, status=2).stderr


def test_the_runtimes_own_blocks_are_no_leaks():
    run = play("runtime")
    assert figure(run.profile, "use_runtime", "runtime_bytes") > 4096
    assert {node.label: node.metrics["live_count"] for node in run.profile.nodes
            if node.metrics["live_count"]} == {"lose_copy": 1, "lose_files": 30}
    assert "runtimes keep for good" in treeprof("report", "--view", "heap", run.file).stdout


def test_the_cplusplus_runtimes_own_blocks_are_no_leaks():
    run = record_with_run(compile_text("""
        #include <iostream>
        #include <thread>
        int *volatile lost;
        void lose() { lost = new int[5]; }
        int main() {
            std::ios::sync_with_stdio(false);
            std::thread([] { try { throw 1; } catch (int) { std::cout << 1.5; } }).join();
            lose();
        }""", "program.cpp", instrument=False), options=["--with", "heap", "--sample", "cpu"])
    assert {node.label: node.metrics["live_bytes"] for node in run.profile.nodes
            if node.metrics["live_bytes"]} == {"lose": 20}


def test_stale_pointers_in_a_runtimes_buffer_hide_no_leak():
    run = record_with_run(compile_text("""
        #include <cstdio>
        #include <cstdlib>
        #include <string>
        int main() {
            const void *volatile *lost = (const void **)std::malloc(4096);
            for (int i = 0; i < 400; i += 2) {
                auto *text = new std::string(100, 'x');
                lost[i] = text;
                lost[i + 1] = text->data();
            }
            std::free((void *)lost);
            std::puts("its buffer is that array");
        }""", "program.cpp"), options=["--with", "heap"])
    assert sum(node.metrics["live_count"] for node in run.profile.nodes) == 400


def test_a_thread_that_is_suspended_inside_the_allocator_hangs_no_other():
    run = play("suspends", 5000)
    assert "the heap's figures end early" in run.stderr
    assert "At the peak: ~" in treeprof("report", "--view", "heap", run.file).stdout


def test_subtracting_snapshots_shows_what_grew_and_shrank():
    play("story", 100)
    snapshots = ("full.snapshot", "emptied.snapshot")
    text = treeprof("diff", "--subtract", *snapshots).stdout
    assert re.search(r"-977 KiB .* load_cache", text) and re.search(r"\+2.93 KiB .* lose_t", text)
    changes = json.loads(treeprof("diff", "--subtract", "-m", "live_bytes", "-f", "json",
                                  *snapshots).stdout)
    by_name = {row["name"]: row["self"]["change"] for row in changes["functions"]}
    assert (by_name["load_cache"], by_name["lose_track"]) == (-1000000, 3000)
    assert "swap them" in treeprof("diff", "--subtract", "-m", "live_bytes", *snapshots[::-1],
                                   status=2).stderr
    treeprof("diff", "--subtract", "-o", "interval.treeprof", *snapshots)
    interval = load("interval.treeprof")
    assert figure(interval, "load_cache", "peak_bytes") == 1000000
    assert figure(interval, "load_cache", "alloc_count") == 0


def test_the_gate_judges_the_peak():
    before, same, larger = (play("story", count).file for count in (100, 100, 130))
    gate = ("diff", "--metric", "peak_bytes", "--fail-above", "10", before)
    treeprof(*gate, same)
    assert "load_cache" in treeprof(*gate, larger, status=1).stdout.splitlines()[-1]


def test_pprof_has_its_usual_names():
    path = export("pprof", play("story", 100).file)
    assert pprof_top(path, "inuse_objects")["lose_track"] == (3, 3)
    assert re.search(r"3000B .* lose_track", pprof(path, "-inuse_space", "-top", "-unit=bytes"))
    assert pprof_top(path, "alloc_objects")["churn"] == (1000, 1000)


def test_the_timeline_has_the_heaps_size():
    path = export("perfetto", play("story", 100, "--timeline").file)
    (values,) = trace_processor(path, """select value from counter join counter_track track
                                         on track_id = track.id where name like 'heap%'
                                         order by ts""")
    assert max(values) == [1000000] and values[-1][0] < 10000


def test_top_follows_a_growing_program_and_sigkill_loses_nothing():
    command = [TREEPROF, "run", "-q", "--with", "heap", "-o", "grows.treeprof",
               compile_program("shim/heap/holds.c"), "grows", "200"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          env=environment()) as child:
        assert child.stdout.readline() == b"ready\n"
        assert "Live now: 1.92 MiB" in treeprof("report", "--view", "heap").stdout
        with private_terminal() as terminal:
            terminal.start("-m", "live_bytes", "--refresh", "100", "grows.treeprof")
            terminal.expect(r"1\.91 MiB .* load_cache")
            terminal.press("i")  # What is held is no rate, so an interval shows it whole.
            terminal.expect(r"(?s)last .*1\.91 MiB .* load_cache")
        child.stdin.close()
    profile = load("grows.treeprof")
    assert not profile.process.complete
    assert figure(profile, "load_cache", "live_bytes") == 2000000
    assert figure(profile, "load_cache", "peak_bytes") == 2000000


def test_sampled_figures_are_unbiased_and_marked():
    """With 12 runs of 300 or more samples, each bound is at over 8 standard deviations."""
    runs = [play("sizes", 100000, "--heap-interval", "8K") for _ in range(12)]
    for function, metric, truth in (
            ("keep_small", "live_bytes", 2400000), ("keep_small", "live_count", 100000),
            ("keep_medium", "peak_bytes", 3000000), ("keep_medium", "live_count", 1000),
            ("churn", "temporary_count", 100000), ("churn", "alloc_bytes", 4000000)):
        mean = statistics.mean(figure(run.profile, function, metric) for run in runs)
        assert mean == pytest.approx(truth, rel=0.05), (function, metric)
    assert {figure(run.profile, "keep_large", "live_bytes") for run in runs} == {10000000}
    assert {figure(run.profile, "churn", "live_bytes") for run in runs} == {0}
    report = treeprof("report", "--view", "heap", runs[0].file).stdout
    assert "At the peak: ~" in report and "one sample for every 8.00 KiB" in report


def test_a_handler_takes_no_samples_from_the_allocation_that_it_interrupts():
    allocator = compile_text("""
        #include <stddef.h>
        void *__libc_malloc(size_t), __libc_free(void *);
        static char small[61], large[65001];  /* Two sizes that are safe in a signal handler. */
        void *malloc(size_t n) { return n == 61 ? small : n == 65001 ? large : __libc_malloc(n); }
        void free(void *block) { if (block != small && block != large) __libc_free(block); }
        """, "allocator.c", shared=True, instrument=False)
    program = compile_text("""
        #include "testing.h"
        #include <signal.h>
        #include <sys/time.h>
        static volatile int signals;
        static void handler(int number) { void *volatile b = malloc(61); free(b); signals++; }
        int main(void) {
            signal(SIGALRM, handler);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
            while (signals < 1000) { void *volatile block = malloc(65001); free(block); }
            setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
        }""", flags=["-Wl,--no-as-needed", allocator])
    profile = record_with_run(program, options=["-q", "--with=heap", "--heap-interval=4K"]).profile
    assert figure(profile, "handler", "live_bytes") == 0
    assert figure(profile, "handler", "alloc_bytes") < 100 * 4096  # 15 samples are due.


def test_a_thread_that_the_programs_libc_does_not_know_of():
    library = compile_text("""
        #include <pthread.h>
        void run_twice(void *(*body)(void *)) {
            pthread_t thread;
            pthread_create(&thread, 0, body, 0);
            body(0);
            pthread_join(thread, 0);
        }""", "library.c", shared=True, instrument=False)
    program = compile_text("""
        #include "testing.h"
        #include <dlfcn.h>
        static void *churn(void *unused) {
            void *volatile blocks[20000];
            for (int i = 0; i < 2000000; i++)
                if (i / 20000 % 2) free(blocks[i % 20000]); else blocks[i % 20000] = malloc(32);
            return unused;
        }
        int main(int argc, char **argv) {
            ((void (*)(void *))dlsym(dlmopen(LM_ID_NEWLM, argv[1], RTLD_NOW), "run_twice"))(churn);
        }""", flags=["-l:libjemalloc.so.2"])  # glibc's own malloc would skip its locks.
    profile = record_with_run(program, library, options=["-q", "--with=heap"]).profile
    assert figure(profile, "churn", "alloc_bytes") >= 2_000_000 * 32
    assert figure(profile, "churn", "live_bytes") == 0


def test_past_the_memory_limit_figures_are_lower_bounds():
    run = play("many", 100000, "--max-memory", "1M")
    tracked = figure(run.profile, "keep_small", "live_count")
    allocations = sum(node.metrics["alloc_count"] for node in run.profile.nodes)
    assert 10000 < tracked < 100000
    assert 100000 <= tracked + run.profile.process.dropped["heap_blocks"] <= allocations
    report = treeprof("report", "--view", "heap", run.file).stdout
    assert "At the peak: ≥" in report and "--max-memory" in report


def test_blocks_outlive_merged_threads_in_bounded_space():
    def nodes_and_bytes(count):
        process = play("threads", count).profile.process
        return len(process.nodes), figure(process, "keep_small", "live_bytes")

    few, many = nodes_and_bytes(1500), nodes_and_bytes(4500)
    assert few[1] == many[1] == 24 and many[0] < few[0] + 50


def test_threads_that_free_each_others_blocks():
    profile = play("swaps", 200000).profile
    assert figure(profile, "swap_blocks", "live_count") == 2048
    assert 2048 * 64 <= figure(profile, "swap_blocks", "peak_bytes") <= 2050 * 64


def test_a_child_of_a_busy_parent_has_only_its_own_blocks():
    processes = sorted(play("forks", 30).profile.processes,
                       key=lambda each: each.started_monotonic_ns)
    assert len(processes) == 31
    for child in processes[1:]:
        assert sum(node.metrics["live_bytes"] for node in child.nodes) == 500


def test_a_plugin_of_a_c_program_keeps_its_own_new():
    plugin = compile_text("""
        #include <cstdlib>
        static int calls;
        void *operator new(std::size_t size) { calls++; return std::malloc(size); }
        void operator delete(void *memory) noexcept { calls++; std::free(memory); }
        void *(*volatile make)(std::size_t) = operator new;
        void (*volatile drop)(void *) = operator delete;
        extern "C" int uses_own_new() { drop(make(8)); return calls; }
        """, "plugin.cpp", shared=True, instrument=False)
    assert play("plugin", env={"PLUGIN": plugin}).stdout == "2\n"


@pytest.mark.parametrize("allocator", ["libc.so.6", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_sizes_and_failures_are_the_allocators_own(allocator):
    program = compile_text("""
        #include <cstdio>
        #include <cstdlib>
        #include <malloc.h>
        #include <new>
        int main() {
            volatile std::size_t huge = std::size_t(1) << 60;
            for (std::size_t size = 1; size < 100000; size *= 3)
                std::printf("%zu ", malloc_usable_size(operator new(size)));
            std::printf("%p ", operator new(huge, std::nothrow));
            try { std::printf("%p", operator new(huge)); } catch (std::bad_alloc &) { return 7; }
        }""", "program.cpp", flags=[f"-l:{allocator}"])
    how = dict(env={"TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD": 2**62}, status=7)
    run = record_with_run(program, options=["-q", "--with", "heap"], **how)
    assert run.stdout == execute(program, **how).stdout and "treeprof" not in run.stderr
    assert figure(run.profile, "main", "live_count") == 11


def test_a_plain_preload_names_the_missing_library():
    run = record(compile_program("shim/heap/holds.c"), "story", **{"with": "heap"})
    assert "libtreeprof-alloc.so" in run.stderr and "libtreeprof-heap.so" in run.stderr
    assert "peak_bytes" not in run.profile.process.metrics
