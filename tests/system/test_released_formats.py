"""Profiles that released versions wrote. Later versions may add fields, but change none."""
import gzip
import json
from pathlib import Path

import pytest

from support import TESTS, load, treeprof

pytestmark = pytest.mark.command

SAMPLES = TESTS / "data/v1"


def unpack(name):
    path = Path(f"{name}.treeprof")
    path.write_bytes(gzip.decompress((SAMPLES / f"{path}.gz").read_bytes()))
    return path


def assert_holds(actual, expected, where):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), where
        # Their wording may improve.
        for index, value in enumerate([] if where.endswith(".warnings") else expected):
            assert_holds(actual[index], value, f"{where}[{index}]")
    else:
        assert actual == expected, where


def assert_exports(path, export, expected):
    actual = json.loads(treeprof("export", "--format", export, path).stdout)
    assert_holds(actual, json.loads((SAMPLES / expected).read_text()), expected)


@pytest.mark.parametrize("name", ["sealed", "unsealed", "sampled", "merged"])
def test_tree(name):
    assert_exports(unpack(name), "json", f"{name}.json")


@pytest.mark.parametrize("name", ["sealed", "unsealed"])
def test_timeline(name):
    assert_exports(unpack(name), "chrome", f"{name}.chrome.json")


def test_sealing_an_old_live_file_loses_nothing():
    path = unpack("unsealed")
    treeprof("seal", path)
    assert_exports(path, "json", "unsealed.json")


@pytest.mark.parametrize("name, complete", [("sealed", True), ("unsealed", False)])
def test_the_samples_hold_what_their_program_did(name, complete):
    process = load(unpack(name)).process
    lookups = [node for node in process.nodes if node.name == "lookup" and node.kind == "span"]
    assert {node.tag: node.counters["rows"] for node in lookups} == {
        "orders": 6, "users": 6, "jobs": 3}
    assert (process.complete, process.dropped["deeper_calls"]) == (complete, 6)
