"""Profiles that released versions wrote. Later versions may add fields, but change none."""
import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

from support import BUILD, ROOT, TESTS, execute, load, treeprof
from support.synthetic import HEADER, SECTION, with_checksum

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


@pytest.mark.parametrize("name", ["sealed", "unsealed"])
def test_a_record_shorter_than_released_is_damage(name):
    path = unpack(name)
    data = path.read_bytes()
    for index in range(HEADER.unpack_from(data)[6]):
        edited, at = bytearray(data), HEADER.size + index * SECTION.size
        kind, size, offset, count = SECTION.unpack_from(data, at)
        SECTION.pack_into(edited, at, kind, size - 1, offset, count)
        path.write_bytes(with_checksum(edited))
        assert "damaged" in treeprof("report", path, status=2).stderr


def grow_the_format(folder):
    """Adds a field to each record that may grow, and a section to each form."""
    shutil.copytree(ROOT / "include/format", folder / "format")
    records = (r"sealed_\w+|live_(?:string|module|site|note|amount|record|node|tree|process)"
               r"|timeline_(?:item|track|process)")
    for name in ("sealed.h", "live.h", "timeline.h"):
        header = folder / "format" / name
        text, grown = re.subn(rf"^(struct (?:\S+ )?(?:{records}) {{.*?)^}};",
                              r"\1 uint32_t added[2]; };", header.read_text(), flags=re.M | re.S)
        assert grown >= 3
        text = re.sub(r"^    (\w+)_SECTION_END$", r"\1_ADDED, \g<0>", text, flags=re.M)
        text = text.replace("[SEALED_TEXTS] =", "[SEALED_ADDED] = 8, [SEALED_TEXTS] =")
        header.write_text(re.sub(r"^_Static_assert\(sizeof.*?;$", "", text, flags=re.M | re.S))


def test_a_reader_with_more_fields_and_sections_reads_the_same():
    grow_the_format(Path("grown"))
    sources = [source for part in ("base", "report/model", "report/read")
               for source in (ROOT / part).rglob("*.c")]
    execute("gcc", "-D_GNU_SOURCE", "-Igrown", f"-I{ROOT}/include", f"-I{ROOT}", f"-I{BUILD}",
            TESTS / "system/reseal.c", TESTS / "system/fuzz/nameless_symbolizer.c", *sources,
            "-lz", "-lzstd", "-lm", "-o", "reseal", timeout=600)
    for name in ("sealed", "unsealed", "sampled", "merged"):
        grown = Path("grown.treeprof")
        grown.write_bytes(execute("./reseal", unpack(name)).stdout_bytes)
        assert SECTION.unpack_from(grown.read_bytes(), HEADER.size)[1] > 88
        actual = json.loads(treeprof("export", "--format", "json", grown).stdout)
        expected = json.loads((SAMPLES / f"{name}.json").read_text())
        for process in expected["processes"]:
            del process["warnings"]  # The symbolizer's are missing.
        assert_holds(actual, expected, name)
        if name.endswith("sealed"):
            assert_exports(grown, "chrome", f"{name}.chrome.json")
