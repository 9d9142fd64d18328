/*
 * Takes over the TSC, by making its reads fault, and steps it back by minutes inside a call.
 */
#include "testing.h"

#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>

static volatile unsigned long offset;
static volatile long reads;

LEAF(leaf)

static UNTRACED void emulate(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    int with_core = code[1] == 0x01;
    REQUIRE(code[0] == 0x0f && (with_core || code[1] == 0x31));
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
    unsigned long ticks = __builtin_ia32_rdtsc() - offset;
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    reads++;
    registers[REG_RAX] = (greg_t)(ticks & 0xffffffff);
    registers[REG_RDX] = (greg_t)(ticks >> 32);
    if (with_core)
        registers[REG_RCX] = 0;
    registers[REG_RIP] += with_core ? 3 : 2;
}

static NOINLINE void step_back(unsigned long ticks)
{
    leaf();
    offset += ticks;
    leaf();
}

int main(int argc, char **argv)
{
    (void)argv;
    long start = read_ns(CLOCK_MONOTONIC);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = emulate, .sa_flags = SA_SIGINFO}, NULL);
    REQUIRE(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
    step_back(1000000);
    step_back(__builtin_ia32_rdtsc() / 4);
    for (int i = 0; i < 10; i++)
        leaf();
    /* With an argument it comes back, as when a thread returns from a core that lags. */
    if (argc > 1) {
        offset = 0;
        leaf();
    }
    unsigned long kept = offset;
    offset = 0;
    note("elapsed", read_ns(CLOCK_MONOTONIC) - start);
    note("reads", reads);
    offset = kept;
    return 0;
}
