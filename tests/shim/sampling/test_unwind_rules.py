"""The shim's reading of unwind data, and what sampling leaves of the program's loader."""
import platform
import random
import re
from pathlib import Path

import pytest

from support import ROOT, compile_program, compile_text, execute, record

SOURCES = [ROOT / "shim" / name for name in (
    "core/unwind/unwinder.c", "core/unwind/unwind_expression.c",
    "core/unwind/peek.c", "os/extent.c", "os/system.c", "os/text.c")]
BASES = {"rsp": "sp", "rbp": "fp", "rbx": "other"}
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86's registers")


def rules(library, addresses):
    program = compile_program("shim/sampling/print_rules.c", *SOURCES, instrument=False,
                              flags=["-D_GNU_SOURCE", f"-I{ROOT}", "-fno-builtin"])
    lines = "".join(f"{address:x}\n" for address in addresses)
    text = execute(program, library, stdin=lines).stdout
    return dict(zip(addresses, text.splitlines(), strict=True))


def rows_by_readelf(library):
    """Each address at which a frame is described without expressions, with its rule."""
    columns = []
    text = execute("readelf", "--debug-dump=no-follow-links,frames-interp", library).stdout
    for cells in map(str.split, text.splitlines()):
        if cells[:2] == ["LOC", "CFA"]:
            columns = cells
        row = dict(zip(columns, cells))
        cfa = re.fullmatch(r"(rsp|rbp|rbx)\+(\d+)", row.get("CFA", ""))
        saved = [row.get(name, "u") for name in ("ra", "rbp", "rbx")]
        if not cfa or "rsp" in row or saved[0] != "c-8" or not int(row["LOC"], 16) or \
                not all(re.fullmatch(r"u|c[-+]\d+", each) for each in saved):
            continue
        base, offset = BASES[cfa[1]], int(cfa[2])
        pc, fp, other = (f"{name}+0" if each == "u" else f"[{base}{offset + int(each[1:]):+}]"
                         for name, each in zip(("pc", "fp", "other"), saved))
        yield int(row["LOC"], 16), f"call {pc} {base}+{offset} {fp} {other}"


@x86_only
@pytest.mark.parametrize("name", ["libc.so.6", "libstdc++.so.6"])
def test_rules_agree_with_readelf(name):
    library = execute("gcc", f"-print-file-name={name}").stdout.strip()
    expected = dict(rows_by_readelf(library))
    assert len(expected) > 10_000 and rules(library, list(expected)) == expected


@x86_only
def test_each_instruction_of_a_plt_stub():
    library = compile_text("int puts(const char *); void f(void) { puts(0); }", shared=True,
                           instrument=False, flags=["-fcf-protection=none", "-Wl,-z,lazy"])
    stub = int(re.findall(r"(\w+) <puts@plt>:", execute("objdump", "-d", library).stdout)[0], 16)
    before_push, after_push = "call [sp+0] sp+8 fp+0 other+0", "call [sp+8] sp+16 fp+0 other+0"
    assert list(rules(library, [stub, stub + 6, stub + 11]).values()) == [
        before_push, before_push, after_push]


def test_damaged_unwind_data_is_survived():
    library = Path(execute("gcc", "-print-file-name=libm.so.6").stdout.strip())
    sections = {name: (int(start, 16), int(size, 16)) for name, start, size in re.findall(
        r"(\.\w+) +\w+ +\w+ (\w+) (\w+)", execute("readelf", "-SW", library).stdout)}
    data, chance = bytearray(library.read_bytes()), random.Random(1)
    for start, size in sections[".eh_frame_hdr"], sections[".eh_frame"]:
        for _ in range(size // 100):
            data[start + chance.randrange(12, size)] = chance.randrange(256)
    Path("damaged.so").write_bytes(data)
    start, size = sections[".text"]
    found = rules("./damaged.so", range(start, start + size, 16)).values()
    assert {"call", "none"} <= {rule.split()[0] for rule in found}


LOADER_STATE = r"""
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <stdio.h>
int main(void)
{
    printf("heap %zu\n", mallinfo2().uordblks);
    Lmid_t namespace = -1;
    void *library = dlmopen(LM_ID_NEWLM, "libm.so.6", RTLD_NOW);
    dlinfo(library, RTLD_DI_LMID, &namespace);
    printf("namespace %ld\n", namespace);
}"""


@pytest.mark.parametrize("settings", [{"sample": "cpu"}, {"mode": "adaptive"}], ids=str)
def test_no_second_libc_takes_heap_a_namespace_or_thread_local_room(settings):
    program = compile_text(LOADER_STATE, flags=["-D_GNU_SOURCE"])
    assert record(program, **settings).stdout == execute(program).stdout
