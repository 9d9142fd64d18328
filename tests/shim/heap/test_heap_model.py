"""Random allocations on several threads, against a model that copies every figure at each peak."""
import random
from collections import Counter
from dataclasses import dataclass

import pytest

from support import LEAN, compile_program, load, record_with_run, require_file

METRICS = ("live_bytes", "live_count", "peak_bytes", "temporary_count", "alloc_count",
           "alloc_bytes")
ALLOCATORS = {"glibc": None, "jemalloc": "/usr/lib/x86_64-linux-gnu/libjemalloc.so.2",
              "tcmalloc": "/usr/lib/x86_64-linux-gnu/libtcmalloc_minimal.so.4"}
THREADS, SITES, SLOTS, FORMS, FIRST_NEW = 3, 4, 4096, 14, 6


@dataclass(eq=False)
class Block:
    site: int
    form: int
    size: int
    is_tracked: bool


class Model:
    def __init__(self):
        self.script, self.blocks, self.newest = [], {}, {}
        self.recording, self.taken = True, None
        self.command("R")  # What starting the threads allocated is no part of the peak.

    def command(self, verb, thread=0, site=0, slot=0, form=0, size=0):
        self.script.append(f"{thread} {site} {verb} {slot} {form} {size}\n")
        if verb == "T":
            self.taken = self.figures
        if verb in "RFT":
            self.figures = {metric: Counter() for metric in METRICS}
            for block in self.blocks.values():
                block.is_tracked = False
        if verb in "SG":
            self.recording = verb == "G"
        if verb == "e":
            self.newest[thread] = None

    def add(self, thread, slot, block):
        self.blocks[slot] = self.newest[thread] = block
        if block.is_tracked:
            for metric, value in dict(live_bytes=block.size, alloc_bytes=block.size, live_count=1,
                                      alloc_count=1).items():
                self.figures[metric][block.site] += value
            if self.figures["live_bytes"].total() > self.figures["peak_bytes"].total():
                self.figures["peak_bytes"] = self.figures["live_bytes"].copy()

    def remove(self, thread, slot):
        block = self.blocks.pop(slot)
        if block.is_tracked:
            self.figures["live_bytes"][block.site] -= block.size
            self.figures["live_count"][block.site] -= 1
            self.figures["temporary_count"][block.site] += self.newest.get(thread) is block

    def step(self, chance, slot):
        thread, site = chance.randrange(THREADS), chance.randrange(SITES)
        size = 64 * chance.choice([1, 1, 2, 3, 20, 300, 5000])
        old = self.blocks.get(slot)
        if not old:
            form = chance.randrange(FORMS)
            size = chance.choice([0, 1, 7, size, size]) if form == 0 else size
            self.command("a", thread, site, slot, form, size)
            self.add(thread, slot, Block(site, form, size, self.recording))
        elif old.form < FIRST_NEW and chance.random() < 0.1:
            self.command("x", thread, site, slot)
        elif old.form < FIRST_NEW and chance.random() < 0.4:
            self.command("r", thread, site, slot, 0, size)
            self.remove(thread, slot)
            self.add(thread, slot, Block(site, 0, size, self.recording))
        else:
            self.command("f", thread, site, slot, old.form, old.size)
            self.remove(thread, slot)


def random_model(seed):
    chance, model, slot = random.Random(seed), Model(), 0
    for count in range(3000):
        if count == 700 and seed % 3:
            model.command("F" if seed % 3 == 2 else "RT"[seed % 2])
        elif count in (1000, 1200):
            model.command("S" if model.recording else "G")
        elif chance.random() < 0.01:
            model.command("e", chance.randrange(THREADS))
        if chance.random() < 0.6:  # Else the same block again, which may make it temporary.
            slot = chance.randrange(SLOTS if count < 1500 else 200)
        if count > 2200 and model.blocks and chance.random() < 0.7:
            slot = chance.choice(list(model.blocks))
        model.step(chance, slot)
    return model


def expect_figures(forest, figures):
    for metric, expected in figures.items():
        found = Counter({site: sum(node.metrics[metric] for node in forest.nodes
                                   if f"site{site}" in node.path) for site in range(SITES)})
        assert found == expected and found.total() > 0, metric


def check(seed, program, options, allocator=None):
    model = random_model(seed)
    killed = seed % 6 == 3
    if killed:
        model.command("K")
    run = record_with_run(program, options=["-q", "--with", "heap", *options],
                          stdin="".join(model.script), status=None,
                          env={"LD_PRELOAD": allocator and require_file(allocator)})
    assert run.status in ((-9, 128 + 9) if killed else (0,)), run.stderr
    process = max(run.profile.processes, key=lambda each: each.started_monotonic_ns)
    assert "heap_blocks" not in process.dropped
    expect_figures(process, model.figures)
    if model.taken:
        expect_figures(load("taken.snapshot"), model.taken)
    return process


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_a_model(seed, allocator):
    program = compile_program("shim/heap/obeys.cpp", flags=["-fsized-deallocation"])
    check(seed, program, ["--mode", ("exact", "count")[seed % 2]], ALLOCATORS[allocator])


@pytest.mark.parametrize("seed", [6, 7])
def test_agrees_in_adaptive_mode(seed):
    check(seed, compile_program("shim/heap/obeys.cpp", build=LEAN), ["--mode", "adaptive"])


@pytest.mark.parametrize("seed, sample", [(9, "cpu"), (10, "alloc"), (12, "wall")])
def test_agrees_without_recompiling_and_charges_the_callers(seed, sample):
    process = check(seed, compile_program("shim/heap/obeys.cpp", instrument=False),
                    ["--sample", sample])
    holders = {node.label for node in process.nodes if node.metrics["peak_bytes"]}
    assert holders and not [name for name in holders if "new" in name or "malloc" in name]
