/*
 * Steps the TSC back inside a call. The child makes its reads of the counter fault, and the parent
 * traces it and answers them. A handler can't, as the shim blocks signals in its slow paths.
 */
#include "testing.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>

enum {
    VDSO_SIZE = 1 << 14
};

static volatile unsigned long offset;

LEAF(leaf)

static UNTRACED void answer_read(pid_t child)
{
    struct user_regs_struct registers;
    ptrace(PTRACE_GETREGS, child, NULL, &registers);
    long code = ptrace(PTRACE_PEEKTEXT, child, registers.rip, NULL) & 0xffff;
    int is_rdtscp = code == 0x010f;
    REQUIRE(is_rdtscp || code == 0x310f);
    unsigned long ticks = __builtin_ia32_rdtsc();
    /* The kernel's own clocks stay true. */
    if (registers.rip - getauxval(AT_SYSINFO_EHDR) >= VDSO_SIZE)
        ticks -= ptrace(PTRACE_PEEKDATA, child, &offset, NULL);
    registers.rax = ticks & 0xffffffff;
    registers.rdx = ticks >> 32;
    registers.rcx = is_rdtscp ? 0 : registers.rcx;
    registers.rip += is_rdtscp ? 3 : 2;
    ptrace(PTRACE_SETREGS, child, NULL, &registers);
}

static NOINLINE void step_back(unsigned long ticks)
{
    leaf();
    offset += ticks;
    leaf();
}

static NOINLINE void traced(int comes_back)
{
    unsigned long far = __builtin_ia32_rdtsc() / 4;
    REQUIRE(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
    step_back(10000000);
    step_back(far);
    for (int i = 0; i < 10; i++)
        leaf();
    /* As when a thread returns from a core that lags. */
    if (comes_back) {
        offset = 0;
        leaf();
        prctl(PR_SET_TSC, PR_TSC_ENABLE);
    }
}

UNTRACED int main(int argc, char **argv)
{
    (void)argv;
    long start = read_ns(CLOCK_MONOTONIC);
    pid_t child = fork();
    if (child == 0) {
        traced(argc > 1);
        return 0;
    }
    int status;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        if (WSTOPSIG(status) == SIGSEGV)
            answer_read(child);
        ptrace(PTRACE_CONT, child, NULL, WSTOPSIG(status) == SIGSEGV ? 0 : WSTOPSIG(status));
    }
    note("elapsed", read_ns(CLOCK_MONOTONIC) - start);
    return status != 0;
}
