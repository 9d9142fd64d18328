/*
 * A thread's recent walks from the shim to the top frame. Through frames of fixed size, each return
 * address tells where the next one lies. So a stack that has the same ones in the same places
 * gives the same walk, and comparing them is several times faster than applying unwind rules.
 */
#ifndef SHIM_CORE_ADAPTIVE_WALKS_H
#define SHIM_CORE_ADAPTIVE_WALKS_H

#include "shim/core/adaptive/counts.h"
#include "shim/core/unwind/rule.h"
#include "shim/file/state.h"

enum {
    WALK_BITS = 7,
    MOST_WALK_PROBES = 3,
    MOST_WALK_STEPS = 24,
    MOST_WALK_FRAMES = 20
};

/* What a walk depends on, besides the stack. */
struct walk_key {
    uintptr_t distance;  /* From its start to the top frame's stack pointer. */
    uintptr_t call_site; /* The top frame's. */
    uintptr_t skipped;   /* The return address into a function that is being entered, or 0. */
    uint64_t modules_version;
};

/* A call in progress of the program's machine code. */
struct machine_frame {
    uintptr_t pc, start;
    const struct live_module *module;
};

struct walk {
    struct walk_key key;
    uint32_t generation; /* 0 while it is incomplete, as a signal handler may jump out of a hook. */
    uint8_t steps, frame_count;
    bool can_repeat, ends_in_frame; /* The latter: its last machine frame is the top frame's. */
    uint32_t offsets[MOST_WALK_STEPS];
    uintptr_t return_addresses[MOST_WALK_STEPS];
    struct machine_frame frames[MOST_WALK_FRAMES]; /* Innermost first. */
};

enum {
    WALKS_SIZE = sizeof(struct walk) << WALK_BITS /* They follow the thread's counters. */
};

ALWAYS_INLINE bool walk_has_key(const struct walk *walk, struct walk_key key)
{
    return walk->generation && walk->generation == process_generation &&
           walk->key.distance == key.distance && walk->key.call_site == key.call_site &&
           walk->key.skipped == key.skipped && walk->key.modules_version == key.modules_version;
}

/*
 * Whether a walk from `sp` is known. Else `found` is the slot to record it in. `hint` is any value
 * that tends to tell walks apart. The stack is read in order, and so only where unwinding would.
 */
ALWAYS_INLINE bool walk_find(struct thread *thread, struct walk_key key, uintptr_t hint,
                             uintptr_t sp, const struct peeker *peeker, struct walk **found)
{
    struct walk *walks = (struct walk *)((char *)thread + COUNTERS_OFFSET + COUNTERS_SIZE);
    uint64_t hash = hint + (key.distance << 20);
    for (int probes = 0; probes < MOST_WALK_PROBES; probes++) {
        hash *= 0x9e3779b97f4a7c15;
        const struct walk *walk = *found = &walks[hash >> (64 - WALK_BITS)];
        if (!walk_has_key(walk, key) || modules_unloading() ||
            !peek_is_safe(peeker, sp + walk->offsets[walk->steps - 1]))
            return false;
        uintptr_t seen;
        unsigned step = 0;
        while ((seen = without_signature(*(const uintptr_t *)(sp + walk->offsets[step]))) ==
               walk->return_addresses[step])
            if (++step == walk->steps)
                return true;
        hash += seen; /* Walks that part ways here get different slots. */
    }
    return false;
}

ALWAYS_INLINE void walk_begin(struct walk *walk, struct walk_key key, bool can_repeat)
{
    walk->generation = 0;
    IN_ORDER();
    walk->key = key;
    walk->steps = walk->frame_count = 0;
    walk->can_repeat = can_repeat && !modules_unloading();
    walk->ends_in_frame = false;
}

/* For a rule that was applied `offset` bytes above the start. It gives 0 for an unreadable word. */
ALWAYS_INLINE void walk_add_step(struct walk *walk, const struct rule *rule, uintptr_t offset,
                                 uintptr_t return_address)
{
    walk->can_repeat &=
        rule->is_plain && return_address && walk->steps < MOST_WALK_STEPS && offset <= INT32_MAX;
    if (!walk->can_repeat)
        return;
    offset += (uintptr_t)rule->caller[REGISTER_PC].offset;
    walk->offsets[walk->steps] = (uint32_t)offset;
    walk->return_addresses[walk->steps++] = return_address;
}

ALWAYS_INLINE void walk_add_frame(struct walk *walk, struct machine_frame frame, bool is_top)
{
    walk->can_repeat &= walk->frame_count < MOST_WALK_FRAMES;
    if (walk->can_repeat)
        walk->frames[walk->frame_count++] = frame;
    walk->ends_in_frame = is_top;
}

/* Once it has reached the top frame. */
ALWAYS_INLINE void walk_keep(struct walk *walk)
{
    IN_ORDER();
    walk->generation = walk->can_repeat ? process_generation : 0;
}

#endif
