"""Where the shim's parts meet: limits with threads, snapshots with resets, spans with dlclose."""
import pytest

from support import compile_program, load, noted, record
from support.shim import each_mode


def test_unended_spans_cost_the_same_however_many_are_open():
    program = compile_program("shim/core/unended_spans.c")
    cpu_ns = []
    for count in (4_000, 40_000):
        run = record(program, count)
        assert run.profile.calls("leaf") == count + 1
        cpu_ns.append(noted("cpu_ns"))
    assert cpu_ns[1] < 40 * cpu_ns[0]  # A search through them all makes it 100.


def test_short_threads_are_still_counted_at_the_memory_limit():
    run = record(compile_program("shim/core/threads_at_limit.c"), 0, 600, max_memory="1M")
    assert run.profile.calls("leaf") == 600


def test_threads_that_get_no_tree_leave_no_mappings_behind():
    run = record(compile_program("shim/core/threads_at_limit.c"), 200, 600, max_memory="1M")
    assert noted("mappings") < 700
    assert run.profile.processes[0].dropped["calls"] > 0


def test_a_child_inherits_a_span_of_an_unloaded_library():
    source = "shim/core/span_outlives_library.c"
    library = compile_program(source, shared=True, flags=["-DLIBRARY"], name="libspan.so")
    run = record(compile_program(source), library)
    assert run.profile.calls("from library") == 1
    assert [child.name for span in run.profile.named("[unloaded span]")
            for child in span.children] == ["in_child"]


def test_snapshots_hold_whole_values_while_records_are_replaced():
    record(compile_program("shim/core/snapshots_race.c"))
    values = {(each["key"], each["type"], each["value"]) for number in range(20)
              for node in load(f"snapshot-{number}.treeprof").nodes for each in node.records}
    assert values and values <= {("value", "string", "text"), ("value", "integer", 8)}


def test_takes_count_each_call_once_while_threads_and_fibers_are_recycled():
    run = record(compile_program("shim/core/takes_race.c"))
    taken = load(*(f"take-{number}.treeprof" for number in range(12)))
    assert taken.calls("leaf") + run.profile.calls("leaf") == noted("calls")


@pytest.mark.slow
def test_a_thread_may_finish_its_copy_after_the_take_gave_up_on_it():
    run = record(compile_program("shim/core/take_starved.c"))
    assert noted("take_ns") >= 4e9
    assert run.profile.process.complete and run.stderr == ""
    assert load("taken.treeprof").calls("step") > 0


@each_mode
def test_a_handler_forks_in_the_middle_of_a_hook(mode):
    run = record(compile_program("shim/core/fork_in_handler.c"), mode=mode)
    assert run.profile.calls("in_child") == 40
    assert len(run.profile.processes) == 41
