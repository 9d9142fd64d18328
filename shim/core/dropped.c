#include "shim/core/dropped.h"

#include "shim/file/state.h"

static void note_in(uint64_t *undercounted, uintptr_t callee)
{
    unsigned bit = live_undercounted_bit(callee);
    uint64_t *word = &undercounted[bit / 64], mask = 1ULL << bit % 64;
    if (!(LOAD(*word) & mask))
        __atomic_fetch_or(word, mask, __ATOMIC_SEQ_CST);
}

void dropped_note_callee(uintptr_t callee)
{
    note_in(arena->process.undercounted, callee);
}

void dropped_add_call(struct thread *thread, enum live_dropped what, uintptr_t callee)
{
    if (!process_has_profile()) {
        if (wiped) {
            note_in(wiped->undercounted, callee);
            __atomic_fetch_add(&wiped->dropped[what], 1, __ATOMIC_RELAXED);
        }
        return;
    }
    bool has_tree = thread && thread->generation == process_generation;
    if (arena->process.control.stopped || (has_tree && thread->track->suppressed))
        return;
    dropped_note_callee(callee);
    /* Not in the tree's counts: its owner would clear them for a reset that it has yet to see. */
    __atomic_fetch_add(&arena->process.dropped[what], 1, __ATOMIC_SEQ_CST);
}

void dropped_start(void)
{
    if (arena->process.control.stopped)
        return;
    for (size_t i = 0; i < LIVE_UNDERCOUNTED_WORDS; i++)
        arena->process.undercounted[i] = wiped->undercounted[i];
    for (size_t what = 0; what < LIVE_DROPPED_ROOM; what++)
        arena->process.dropped[what] += wiped->dropped[what];
}
