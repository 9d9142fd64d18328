#include "shim/features/heap/lock.h"

#include "shim/file/notes.h"
#include "shim/os/system.h"

#include <errno.h>
#include <linux/futex.h>
#include <time.h>

enum {
    FREE,
    HELD,
    AWAITED
};

enum {
    SPINS = 100,
    /* Many short naps, so that a process that was stopped for long uses up only one. */
    NAP_NS = 50000000,
    MOST_NAPS = 40
};

static _Alignas(64) uint32_t state;
static bool is_lost;
static THREAD_LOCAL bool is_mine;

void heap_lock_start(void)
{
    state = FREE;
    is_lost = is_mine = false;
}

static bool try_lock(void)
{
    uint32_t expected = FREE;
    return SWAP_IF(state, expected, HELD);
}

/* A signal handler may suspend the holder or jump away, which must never hang the program. */
static NEVER_INLINE bool wait_for_lock(void)
{
    for (int spins = 0; spins < SPINS; spins++) {
        cpu_relax();
        if (LOAD(state) == FREE && try_lock())
            return true;
    }
    for (int naps = 0; naps < MOST_NAPS && !LOAD(is_lost);) {
        if (__atomic_exchange_n(&state, AWAITED, __ATOMIC_ACQUIRE) == FREE)
            return true;
        struct timespec nap = {0, NAP_NS};
        naps += SYS(SYS_futex, &state, FUTEX_WAIT_PRIVATE, AWAITED, &nap) == -ETIMEDOUT;
    }
    if (!__atomic_exchange_n(&is_lost, true, __ATOMIC_RELAXED))
        warn("the heap's figures end early: a thread stood still in the allocator for 2 s", NULL,
             NULL);
    return false;
}

bool heap_lock(void)
{
    if (unlikely(is_mine || LOAD(is_lost)))
        return false;
    is_mine = true;
    IN_ORDER();
    if (likely(try_lock() || wait_for_lock()))
        return true;
    is_mine = false;
    return false;
}

void heap_unlock(void)
{
    if (unlikely(__atomic_exchange_n(&state, FREE, __ATOMIC_RELEASE) == AWAITED))
        SYS(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
    IN_ORDER();
    is_mine = false;
}
