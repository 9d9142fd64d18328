"""Stand-ins for what glibc does after Debian 12's."""
import platform

import pytest

from support import SHIM, compile_program, execute, expect_tree, record
from support.sampling import samples_under


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the stand-in is x86-64 code")
@pytest.mark.parametrize("hide, reveal, is_understood", [
    ("xor %rdx, %rax; rol $17, %rax", "ror $17, %rax; xor %rdx, %rax", True),
    ("rol $41, %rax; xor %rdx, %rax", "xor %rdx, %rax; ror $41, %rax", True),
    ("", "", True),
    ("xor %rdx, %rax; bswap %rax; add %rdx, %rax", "sub %rdx, %rax; bswap %rax; xor %rdx, %rax",
     False)], ids=["glibc 2.44", "another rotation", "plain", "unknown"])
def test_longjmp_however_the_stack_pointer_is_hidden(hide, reveal, is_understood):
    libc = compile_program("system/platforms/own_setjmp.c", shared=True, instrument=False,
                           flags=[f'-DHIDE="{hide}"', f'-DREVEAL="{reveal}"'])
    run = record(compile_program("system/platforms/jumps_back.c"),
                 env={"LD_PRELOAD": f"{SHIM} {libc}"})
    expect_tree(run.profile, """
        main
          outer x3
            inner x3
          after x3
    """)
    assert run.profile.process.dropped == ({} if is_understood else {"repaired_frames": 6})


def test_timers_of_libc_on_the_sampling_signal_reach_libc():
    program = compile_program("system/platforms/libc_timer.c")
    run = record(program, sample="cpu")
    assert run.stdout == execute(program).stdout == "5 0\n"
    assert samples_under(run.profile.find("main")) > 0
