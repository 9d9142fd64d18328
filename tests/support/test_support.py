"""The tree comparison rejects what it should: every test of the shim rests on it."""
import pytest

from support import Profile, expect_tree

TREE = "main\n  tiny x3\n    leaf x3\n  leaf"
ROWS = [(None, "main", 1), (0, "tiny", 3), (1, "leaf", 3), (0, "leaf", 1)]


def profile(rows, retired=None, **times):
    untimed = dict.fromkeys(["wall_ns", "cpu_ns", "wait_ns", "self_wall_ns", "self_cpu_ns",
                             "self_wait_ns", "min_ns", "max_ns", "tag"])
    nodes = [{**untimed, **times, "id": index, "parent": parent, "kind": "function", "name": name,
              "calls": calls, "calls_exact": name != retired}
             for index, (parent, name, calls) in enumerate(rows)]
    return Profile({"format": "treeprof", "version": 1, "processes": [
        {"threads": [{"kind": "thread", "name": "app", "nodes": nodes}]}]})


@pytest.mark.parametrize("text", [
    TREE, "--- thread app\n" + TREE, TREE + "\n  absent x0+ ?", "main\n  ...",
    TREE.replace("tiny x3", "tiny x2+"), TREE.replace("tiny x3", "tiny x3..4")])
def test_accepts(text):
    expect_tree(profile(ROWS), text)


@pytest.mark.parametrize("text", [
    "main", TREE + "\n  absent", TREE + " x2", TREE.replace("    leaf", "  leaf"),
    TREE.replace("tiny x3", "tiny x4+"), "--- fiber\n" + TREE, "--- thread other\n" + TREE,
    TREE + "\n--- thread\nmain", TREE + "\n--- process\nmain"])
def test_rejects(text):
    with pytest.raises(AssertionError, match="expected"):
        expect_tree(profile(ROWS), text)


def test_only_a_retired_function_may_lose_calls():
    rows = [(None, "main", 1), (0, "tiny", 1), (1, "leaf", 1), (0, "leaf", 3)]
    expect_tree(profile(rows, retired="tiny"), TREE)
    for wrong in (profile(rows), profile(rows[:3], retired="tiny"),
                  profile([*rows, (0, "tiny", 3)], retired="tiny")):
        with pytest.raises(AssertionError, match="expected"):
            expect_tree(wrong, TREE)


def test_times_must_add_up():
    times = dict(wall_ns=3, cpu_ns=2, wait_ns=1, self_wall_ns=3, self_cpu_ns=2, self_wait_ns=1)
    profile(ROWS[:1], **times)
    with pytest.raises(AssertionError, match="self . children"):
        profile(ROWS, **times)
    with pytest.raises(AssertionError, match="cpu . wait"):
        profile(ROWS[:1], **{**times, "wait_ns": 2})
