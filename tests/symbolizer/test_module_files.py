"""A module that is anywhere to be had gives its names."""
import lzma
import re
import shutil
from pathlib import Path

import pytest

from support import (compile_program, compile_text, execute, expect_tree, record, record_with_run,
                     treeprof)
from support.symbols import extent_of, look_up

pytestmark = pytest.mark.command
SOURCE = "static void STEP(void) {} void run(void) { STEP(); STEP(); }"


def plugin(*flags, step="step"):
    return compile_text(SOURCE, flags=[f"-DSTEP={step}", *flags], shared=True)


def host():
    return compile_program("symbolizer/unpacks.c", flags=["-D_GNU_SOURCE"])


def test_the_same_build_installed_again():
    run = record_with_run(host(), plugin(), "reinstalled")
    assert run.profile.calls("step") == 2 and "addresses" not in run.stderr


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=str)
def test_another_build_in_its_place_gives_no_names(flags):
    run = record_with_run(host(), plugin(*flags), "replaced", plugin(*flags, step="wrong"))
    assert not run.profile.named("wrong") and "show as addresses" in " ".join(run.stderr.split())


@pytest.mark.parametrize("how, module", [("deleted", "unpacked.so"), ("memfd", "memfd:plugin")])
def test_a_file_that_is_gone_keeps_its_label_and_the_advice_works(how, module):
    run = record_with_run(host(), plugin(), how)
    assert "a copy in a folder of TREEPROF_DEBUG_PATH" in " ".join(run.stderr.split())
    text = treeprof("report", "--hide-below", 0, "--width", 200, run.file).stdout
    assert len(re.findall(rf" {module} \(deleted\)\+0x\w+ ", text)) == 2
    Path("copies").mkdir()
    shutil.copy(plugin(), "copies/any name")
    again = record_with_run(host(), plugin(), how, env={"TREEPROF_DEBUG_PATH": "copies"})
    assert again.profile.calls("step") == 2


def test_a_running_process_still_has_its_memfd():
    run = record(host(), plugin(), "memfd", trace="step")
    assert run.profile.calls("step") == 2
    assert "Trace 2 of 2" in treeprof("report", "--show-trace", 2, run.file).stdout


def test_a_program_that_deletes_itself():
    source = "#include <unistd.h>\nint main(int n, char **words) { return unlink(words[0]); }"
    expect_tree(record(Path(shutil.copy(compile_text(source), "app")).resolve()).profile, "main")


def with_mini_debug_info(change=lambda packed: packed):
    execute("objcopy", "--only-keep-debug", plugin(), "symbols")
    execute("objcopy", "--strip-all", "--keep-symbol=step", "symbols")
    Path("symbols.xz").write_bytes(change(lzma.compress(Path("symbols").read_bytes())))
    execute("objcopy", "--strip-all", plugin(), "stripped.so")
    execute("objcopy", "--add-section", ".gnu_debugdata=symbols.xz", "stripped.so")
    return look_up("function", "stripped.so",
                   [extent_of(plugin(), name).start for name in ("step", "run")])


def test_mini_debug_info_adds_to_the_dynamic_symbols():
    answer = with_mini_debug_info()
    assert [places[0].name for places in answer.places] == ["step", "run"] and not answer.warning


@pytest.mark.parametrize("change", [lambda packed: packed[:-20], lambda _: lzma.compress(b"text")],
                         ids=["cut", "not ELF"])
def test_damaged_mini_debug_info(change):
    answer = with_mini_debug_info(change)
    assert [len(places) for places in answer.places] == [0, 1] and "stripped" in answer.warning
