/*
 * A library that sleeps within dlclose while its header can't be read. A thread that wakes and
 * unloads it while its stack is being walked has the same effect, but seldom.
 */
#include "testing.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

extern char __ehdr_start[]; /* NOLINT(bugprone-reserved-identifier) */

void before_unload(void);

__attribute__((destructor)) static void sleep_unreadable(void)
{
    before_unload();
    unsigned long all = ~0UL, mask; /* The thread's own samples would read the header too. */
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof all);
    REQUIRE(mprotect(__ehdr_start, 1, PROT_NONE) == 0);
    sleep_ms(100);
    REQUIRE(mprotect(__ehdr_start, 1, PROT_READ) == 0);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof all);
}
