"""Debian's libc++ brings LLVM's libunwind, and its -dev package removes the other one."""
from support import SHIM, compile_program, require_file
from support.sampling import sample


def test_samples_have_whole_stacks_whichever_libunwind_there_is():
    library = require_file("/usr/lib/llvm-14/lib/libunwind.so.1")
    program = compile_program("system/platforms/known_stack.c", instrument=False,
                              flags=["-fno-ipa-cp", "-Wl,--no-as-needed", library])
    run = sample("custom", program)
    assert run.profile.find("main/recurse/recurse/recurse/innermost").samples == 1
    assert run.stderr == "" and b"libunwind" not in SHIM.read_bytes()
