/* Looks for a page that no child inherits. A new PID would not do: a vfork child has one too. */
#include "shim/core/fork_check.h"

#include "shim/core/thread.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/settings.h"

#include <sys/mman.h>

/* The child may have mapped something else in the page's place. */
#define PAGE_MARK 0x6b726f66746f6e21

enum {
    SHORTEST_FORK_NS = 20000
};

bool fork_check_is_needed;

static uintptr_t *page;
static THREAD_LOCAL uint64_t left_at_ticks;

void fork_check_start(void)
{
    fork_check_is_needed = false;
    if (SYS(SYS_madvise, wiped, settings.page_size, MADV_WIPEONFORK) == 0)
        return;
    page = system_map(settings.page_size);
    if (!page)
        return;
    *page = PAGE_MARK;
    PUBLISH(fork_check_is_needed, SYS(SYS_madvise, page, settings.page_size, MADV_DONTFORK) == 0);
}

static bool has_parents_state(void)
{
    return LOAD(wiped->state) == PROFILE_RECORDING &&
           !(system_can_read(page) && *page == PAGE_MARK);
}

void fork_check_note_time(void)
{
    left_at_ticks = clock_ticks();
}

void fork_check(void)
{
    if (clock_ticks() - left_at_ticks < ns_to_ticks(SHORTEST_FORK_NS) || !has_parents_state())
        return;
    uint64_t mask = signals_block();
    /* A signal handler may have done it meanwhile. */
    if (has_parents_state()) {
        *wiped = (struct wiped_state){0};
        if (this_thread)
            this_thread->hook_state = HOOK_STATE_STALE;
    }
    signals_restore(mask);
}
