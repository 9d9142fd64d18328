"""The helpers reject what they should: every other test rests on them."""
import subprocess

import pytest

from support import Profile, execute, expect_tree
from support.statistical import (Retried, ToleranceError, expect_between, expect_estimate,
                                 statistical)

TREE = "main\n  tiny x3\n    leaf x3\n  leaf"
ROWS = [(None, "main", 1), (0, "tiny", 3), (1, "leaf", 3), (0, "leaf", 1)]


def profile(rows, retired=None, mode="adaptive", **times):
    untimed = dict.fromkeys(["wall_ns", "cpu_ns", "wait_ns", "self_wall_ns", "self_cpu_ns",
                             "self_wait_ns", "min_ns", "max_ns", "tag"])
    nodes = [{**untimed, **times, "id": index, "parent": parent, "kind": "function", "name": name,
              "calls": calls, "calls_exact": name != retired}
             for index, (parent, name, calls) in enumerate(rows)]
    return Profile({"format": "treeprof", "version": 1, "processes": [
        {"mode": mode, "threads": [{"kind": "thread", "name": "app", "nodes": nodes}]}]})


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
                  profile([*rows, (0, "tiny", 3)], retired="tiny"),
                  profile(rows, retired="tiny", mode="exact"),
                  profile([(None, "main", 0), *ROWS[1:]], retired="main")):
        with pytest.raises(AssertionError, match="expected"):
            expect_tree(wrong, TREE)


def test_only_a_retired_function_may_stand_under_any_caller():
    rows = [(None, "main", 1), (0, "tiny", 1), (1, "leaf", 3), (0, "leaf", 1),
            (None, "[any caller]", 0), (4, "tiny", 2)]
    expect_tree(profile(rows, retired="tiny"), TREE)
    for wrong in (profile(rows), profile([*rows, (4, "leaf", 1)], retired="tiny"),
                  profile([*rows[:5], (4, "tiny", 3)], retired="tiny")):
        with pytest.raises(AssertionError, match="expected"):
            expect_tree(wrong, TREE)


def test_times_must_add_up():
    times = dict(wall_ns=3, cpu_ns=2, wait_ns=1, self_wall_ns=3, self_cpu_ns=2, self_wait_ns=1)
    profile(ROWS[:1], **times)
    with pytest.raises(AssertionError, match="self . children"):
        profile(ROWS, **times)
    with pytest.raises(AssertionError, match="cpu . wait"):
        profile(ROWS[:1], **{**times, "wait_ns": 2})


def test_a_miss_is_retried_twice_and_reported():
    @statistical
    def guess(figures):
        expect_estimate(figures.pop(0), pytest.approx(10, rel=0.1))

    with pytest.warns(Retried) as retries:
        guess(figures=[5, 20, 10])
    assert len(retries) == 2
    with pytest.warns(Retried), pytest.raises(ToleranceError):
        guess(figures=[5, 5, 5, 10])
    with pytest.raises(ToleranceError):
        expect_between(5, least=6)


@pytest.mark.parametrize("fail", [
    lambda: execute("sh", "-c", "kill -KILL $$"), lambda: execute("sleep", 60, timeout=0.01),
    lambda: profile(ROWS, wall_ns=-1, self_wall_ns=-1)], ids=["crash", "hang", "invariant"])
def test_nothing_else_is_retried_even_after_a_miss(fail):
    tries = []

    @statistical
    def broken():
        tries.append(1)
        expect_between(5, least=6)
        fail()

    with pytest.raises((AssertionError, subprocess.TimeoutExpired)):
        broken()
    assert tries == [1]
