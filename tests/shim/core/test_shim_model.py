"""Random sequences of calls, jumps and threads give the tree that a simple model predicts."""
import random
from collections import Counter

import pytest

from support import BUILDS, compile_program, record
from support.shim import assert_no_repairs

DEEPEST = 40


class Model:
    """Writes a script for interpreter.c, and counts the calls by path."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.max_depth = self.random.choice([1, 2, 5, 12, 1024, 1024])
        self.names = "abcdefgh"[:self.random.randint(1, 8)]
        self.threads = []
        self.script = []
        self.run_thread("main", steps=3000)

    def run_thread(self, root, steps):
        stack = [root]
        calls = Counter([(root,)])
        self.threads.append(calls)
        eagerness = self.random.uniform(0.45, 0.65)
        for _ in range(steps):
            roll = self.random.random()
            if roll < 0.002 and root == "main":
                self.script.append("T")
                self.run_thread("in_thread", steps=200)
            elif len(stack) == 1 or (roll < eagerness and len(stack) < DEEPEST):
                stack.append(self.random.choice(self.names))
                self.script.append(stack[-1])
                calls[self.path(stack)] += 1
            elif roll < 0.96:
                self.script.append(".")
                stack.pop()
            else:
                frames = self.random.randint(1, min(9, len(stack) - 1))
                self.script.append(str(frames))
                del stack[-frames:]
        self.script.append("." * len(stack))

    def path(self, stack):
        if len(stack) > self.max_depth:
            return (*stack[:self.max_depth], "[deeper]", stack[-1])
        return tuple(stack)


@pytest.mark.parametrize("seed", range(48))
def test_the_tree_equals_the_model(seed):
    model = Model(seed)
    program = compile_program("shim/core/interpreter.c", build=BUILDS[seed % 4])
    run = record(program, stdin="".join(model.script), max_depth=model.max_depth,
                 mode=("exact", "count")[seed // 4 % 2])
    found = [sorted((tuple(node.path), node.calls) for node in thread.nodes
                    if node.kind != "marker") for thread in run.profile.threads]
    assert sorted(found) == sorted(sorted(calls.items()) for calls in model.threads)
    assert_no_repairs(run.profile)
