#include "shim/core/adaptive/adaptive.h"

#include "format/control.h"
#include "shim/core/adaptive/patch.h"
#include "shim/core/frames.h"
#include "shim/core/timing.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"

#include <dlfcn.h>

/* A call's mean length, with its callees and their hooks. */
enum {
    TINY_NS = 1000
};

struct table *adaptive_functions, *adaptive_sites;

static uint64_t retirements;
static bool cannot_patch;

void adaptive_start(void)
{
    if (retirements)
        note_add(
            LIVE_NOTE_WARNING,
            "Functions that the parent had retired before the fork are known only from samples.",
            NULL);
    if (adaptive_is_on() || settings.options.mode != MODE_ADAPTIVE || !thread_times_calls())
        return;
    struct table *tables = system_map(2 * sizeof *tables);
    if (tables) {
        adaptive_sites = &tables[0];
        adaptive_functions = &tables[1];
    }
}

static void switch_off(struct thread *thread, uintptr_t function, uintptr_t site, bool is_exit)
{
    if (cannot_patch)
        return;
    timing_charge(thread);
    uint64_t mask = signals_block();
    long result = site == function ? patch_exit_jumps(function, function)
                                   : patch_call(function, site, is_exit);
    if (result < 0 && !__atomic_exchange_n(&cannot_patch, true, __ATOMIC_RELAXED))
        warn("adaptive mode cannot change the program's code (", describe_error(result),
             "): retired functions still call the hooks, which return early");
    signals_restore(mask);
    timing_charge_overhead(thread);
}

bool adaptive_skips(struct thread *thread, uintptr_t function, uintptr_t site, bool is_exit)
{
    if (!adaptive_is_on())
        return false;
    bool retired = table_get(adaptive_functions, function) == FUNCTION_RETIRED;
    uint64_t *place = table_place(adaptive_sites, site), seen = 0;
    if (!place)
        return retired;
    if (SWAP_IF(*place, seen, function))
        seen = function;
    if ((seen & ~SITE_PATCH_TRIED) != function)
        PUBLISH(*place, SITE_SHARED | SITE_PATCH_TRIED);
    else if (retired && seen == function && SWAP_IF(*place, seen, function | SITE_PATCH_TRIED))
        switch_off(thread, function, site, is_exit);
    return retired;
}

static bool set_state(uintptr_t function, enum function_state state)
{
    uint64_t *place = table_place(adaptive_functions, function), none = 0;
    return place && SWAP_IF(*place, none, state);
}

void adaptive_consider(struct thread *thread, struct live_node *node)
{
    uint64_t mean_ticks = node->window_ticks / ADAPTIVE_WINDOW_CALLS;
    node->window_ticks = 0;
    if (!thread_is_recording(thread) || !node->calls || !mean_ticks ||
        ticks_to_ns(mean_ticks) >= TINY_NS || node->flags & LIVE_NODE_ANNOTATED ||
        live_key_kind(node->key) != LIVE_NODE_FUNCTION ||
        table_get(adaptive_functions, live_key_address(node->key)))
        return;
    uint64_t mask = signals_block();
    /* The flag comes first, so that a killed process never shows a cut count as exact. */
    node->flags |= LIVE_NODE_RETIRED;
    if (set_state(live_key_address(node->key), FUNCTION_RETIRED)) {
        __atomic_fetch_add(&retirements, 1, __ATOMIC_SEQ_CST);
        control_announce(&arena->process.control);
    } else {
        node->flags &= (uint16_t)~LIVE_NODE_RETIRED;
    }
    signals_restore(mask);
}

void adaptive_protect(const struct track *track)
{
    const struct frame *frame = track->top;
    while (frame > track->frames && !frame_is_function(frame))
        frame--;
    if (adaptive_is_on() && frame > track->frames)
        set_state(live_key_address(frame->key), FUNCTION_PROTECTED);
}

void adaptive_mark_count_inexact(struct thread *thread, uintptr_t function)
{
    struct track *track = thread->track;
    if (!LOAD(retirements) || !thread_is_recording(thread))
        return;
    struct live_node *node = tree_callee(track, track->top->node, untagged(function));
    if (live_key_kind(node->key) == LIVE_NODE_FUNCTION)
        node->flags |= LIVE_NODE_RETIRED;
}

bool adaptive_forget_retired(struct track *track)
{
    uint64_t count = LOAD(retirements);
    if (track->retirements_seen == count)
        return false;
    track->retirements_seen = count;
    struct frame *kept = track->frames, *top = track->top;
    for (struct frame *frame = track->frames + 1; frame <= top; frame++)
        if (!frame_is_function(frame) ||
            table_get(adaptive_functions, live_key_address(frame->key)) != FUNCTION_RETIRED)
            *++kept = *frame;
    track->top = kept;
    return kept != top;
}

void adaptive_forget_module(const struct live_module *module)
{
    if (adaptive_is_on()) {
        table_clear_range(adaptive_functions, module->start, module->end);
        table_clear_range(adaptive_sites, module->start, module->end);
    }
}

static void clear_unloaded(struct table *table)
{
    struct dl_find_object object;
    for (struct table_slot *slot = table->slots; slot < table->slots + TABLE_SLOTS; slot++)
        if (LOAD(slot->value) && _dl_find_object((void *)slot->address, &object) != 0)
            PUBLISH(slot->value, 0);
}

void adaptive_forget_unloaded(void)
{
    if (adaptive_is_on() && (process_generation > 1 || !process_has_profile())) {
        clear_unloaded(adaptive_functions);
        clear_unloaded(adaptive_sites);
    }
}
