#include "shim/core/adaptive/adaptive.h"

#include "format/control.h"
#include "shim/core/adaptive/budget.h"
#include "shim/core/adaptive/counts.h"
#include "shim/core/adaptive/patch.h"
#include "shim/core/modules.h"
#include "shim/core/timing.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/extent.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"

#include <dlfcn.h>

struct adaptive *adaptive;

static bool cannot_patch, has_uncounted;
static bool is_list_due; /* A forked child's profile has yet to name what its parent retired. */

void adaptive_start(void)
{
    is_list_due = has_uncounted;
    if (has_uncounted)
        note_add(
            LIVE_NOTE_WARNING,
            "Functions that the parent had retired before the fork are known only from samples.",
            NULL);
    if (!adaptive && settings.options.mode == MODE_ADAPTIVE && thread_times_calls())
        adaptive = system_map(sizeof *adaptive);
    if (adaptive)
        budget_start();
}

uint64_t adaptive_add_flags(uintptr_t function, uint64_t flags)
{
    uint64_t *state = table_place(&adaptive->functions, function);
    return state ? __atomic_fetch_or(state, flags, __ATOMIC_SEQ_CST) : FUNCTION_KEPT;
}

uintptr_t adaptive_home(uintptr_t pc)
{
    uintptr_t home = table_get(&adaptive->homes, pc);
    if (home)
        return home;
    home = function_extent(pc - 1).start;
    uint64_t *place = home ? table_place(&adaptive->homes, pc) : NULL;
    if (place)
        PUBLISH(*place, home);
    return home;
}

static void note_hidden_copy(uintptr_t site)
{
    uintptr_t home = adaptive_home(site);
    if (home)
        adaptive_add_flags(home, FUNCTION_HIDES);
}

/* A lean build may seem to have a few inlined hooks, where a function's address is a PLT entry. */
enum module_build adaptive_module_build(const struct live_module *module)
{
    uint64_t sites = module ? table_get(&adaptive->modules, module->start) & ~MODULE_SEARCHED : 0;
    if (!sites)
        return MODULE_WITHOUT_HOOKS;
    return sites / MODULE_INLINED_SITE * 8 < sites % MODULE_INLINED_SITE
               ? MODULE_LEAN
               : MODULE_WITH_INLINED_HOOKS;
}

/* A function may be inlined in itself, but its own hook is always the first to be called. */
static bool is_own_entry(uintptr_t function, uintptr_t site)
{
    uint64_t *place =
        adaptive_home(site) == function ? table_place(&adaptive->functions, function) : NULL;
    uint64_t state = place ? LOAD(*place) : 0, offset = site - function;
    while (place && !(state >> FUNCTION_ENTRY_SHIFT))
        if (SWAP_IF(*place, state, state | offset << FUNCTION_ENTRY_SHIFT))
            return true;
    return place && state >> FUNCTION_ENTRY_SHIFT == offset;
}

static uint64_t classify_entry(uintptr_t function, uintptr_t site)
{
    bool is_own = is_own_entry(function, site);
    const struct live_module *module = module_of(site);
    uint64_t *sites = module ? table_place(&adaptive->modules, module->start) : NULL;
    if (sites)
        __atomic_fetch_add(sites, is_own ? MODULE_OWN_SITE : MODULE_INLINED_SITE, __ATOMIC_RELAXED);
    if (!is_own)
        adaptive_add_flags(function, FUNCTION_INLINED);
    return is_own ? 0 : SITE_INLINED;
}

/* Notes which function a site serves. True if the caller is the one to patch it. */
static bool claim_site(uintptr_t function, uintptr_t site, bool is_entry, bool is_retired)
{
    uint64_t *place = table_place(&adaptive->sites, site);
    uint64_t seen = place ? LOAD(*place) : SITE_FLAGS;
    if (!seen) {
        uint64_t fresh = function | (is_entry ? classify_entry(function, site) : 0);
        seen = SWAP_IF(*place, seen, fresh) ? fresh : seen;
    }
    bool is_shared = (seen & ~SITE_FLAGS) != function;
    if (is_shared && !(seen & SITE_SHARED)) {
        uint64_t inlined = is_entry ? classify_entry(function, site) & seen : 0;
        seen = SITE_SHARED | SITE_PATCH_TRIED | inlined;
        PUBLISH(*place, seen);
    }
    /* The fast path skips a shared site's retired functions without asking. */
    if (is_entry && seen & SITE_INLINED && (is_retired || is_shared))
        note_hidden_copy(site);
    return is_retired && !is_shared && !(seen & SITE_PATCH_TRIED) &&
           SWAP_IF(*place, seen, seen | SITE_PATCH_TRIED);
}

static void patch(struct thread *thread, uintptr_t function, uintptr_t site, enum patch_kind kind)
{
    if (cannot_patch)
        return;
    timing_charge(thread);
    uint64_t mask = signals_block();
    long result = patch_site(function, site, kind);
    if (result < 0 && !__atomic_exchange_n(&cannot_patch, true, __ATOMIC_RELAXED))
        warn("adaptive mode cannot change the program's code (", describe_error(result),
             "): retired functions still call the hooks, which return early");
    signals_restore(mask);
    timing_charge_overhead(thread);
}

bool adaptive_skips_entry(struct thread *thread, uintptr_t function, uintptr_t site)
{
    uint64_t state = function_state(function);
    if (claim_site(function, site, true, state & FUNCTION_RETIRED)) {
        bool counts = state & FUNCTION_COUNTED;
        if (counts && table_get(&adaptive->sites, site) & SITE_INLINED) {
            adaptive_mark_count_inexact(thread, function);
            has_uncounted = true;
            counts = false;
        }
        patch(thread, function, site, counts ? PATCH_COUNT_ENTRY : PATCH_REMOVE_ENTRY);
    }
    if (state & FUNCTION_COUNTED && thread_is_recording(thread))
        counts_add(thread, function);
    return state & FUNCTION_RETIRED;
}

bool adaptive_skips_exit(struct thread *thread, uintptr_t function, uintptr_t site)
{
    uint64_t state = function_state(function);
    if (claim_site(function, site, false, state & FUNCTION_RETIRED))
        patch(thread, function, site,
              state & FUNCTION_COUNTED ? PATCH_REMOVE_OWN_EXIT : PATCH_REMOVE_EXIT);
    return state & FUNCTION_RETIRED;
}

static bool is_counted(uint64_t state)
{
    return (state & (FUNCTION_COUNTED | FUNCTION_INLINED)) == FUNCTION_COUNTED;
}

void adaptive_flag_node(struct live_node *node, uint64_t state)
{
    if (live_key_kind(node->key) == LIVE_NODE_FUNCTION)
        node->flags |= is_counted(state) ? LIVE_NODE_COUNTED : LIVE_NODE_RETIRED;
}

static void list_uncounted(struct track *track, struct live_module *(*module_at)(uintptr_t))
{
    if (!LOAD(has_uncounted))
        return;
    const struct table_slot *slots = adaptive->functions.slots;
    for (const struct table_slot *slot = slots; slot < slots + TABLE_SLOTS; slot++) {
        uint64_t state = LOAD(slot->value);
        if (!(state & FUNCTION_RETIRED) || is_counted(state))
            continue;
        struct live_node model = {.key = slot->address, .module = module_at(slot->address)};
        if (model.module)
            adaptive_flag_node(counts_node_like(track, &model), state);
    }
}

void adaptive_list_uncounted(struct track *track)
{
    list_uncounted(track, module_recorded_at);
}

void adaptive_thread_started(struct thread *thread)
{
    thread->budget.sleeps = thread->budget.preemptions = 0; /* As the kernel's counts start. */
    if (LOAD(is_list_due) && __atomic_exchange_n(&is_list_due, false, __ATOMIC_RELAXED))
        list_uncounted(&thread->own, module_inherited_at);
}

void adaptive_retire(struct live_node *node)
{
    uintptr_t function = live_key_address(node->key);
    uint64_t *place = table_place(&adaptive->functions, function);
    uint64_t state = place ? LOAD(*place) : FUNCTION_KEPT;
    if (state & (FUNCTION_KEPT | FUNCTION_RETIRED))
        return;
    /* Where hooks are inlined, too few functions could be counted to be worth the cost. */
    bool counts = !(state & FUNCTION_INLINED) && adaptive_module_build(node->module) == MODULE_LEAN;
    uint64_t retired = state | FUNCTION_RETIRED | (counts ? FUNCTION_COUNTED : 0);
    uint64_t mask = signals_block();
    uint16_t flags = node->flags;
    /* These come first, so that neither a kill nor a fork makes a cut count look exact. */
    adaptive_flag_node(node, retired);
    if (node->module)
        module_keep_for_children(node->module);
    if (!counts)
        has_uncounted = true;
    if (SWAP_IF(*place, state, retired)) {
        adaptive->has_retired_a_root |= node->depth == 1;
        __atomic_fetch_add(&adaptive->retirements, 1, __ATOMIC_SEQ_CST);
        control_announce(&arena->process.control);
    } else {
        node->flags = flags;
    }
    signals_restore(mask);
}

void adaptive_protect(const struct track *track)
{
    const struct frame *frame = track->top;
    while (frame > track->frames && !frame_is_function(frame))
        frame--;
    if (adaptive_is_on() && frame > track->frames)
        adaptive_add_flags(live_key_address(frame->key), FUNCTION_KEPT);
}

void adaptive_mark_count_inexact(struct thread *thread, uintptr_t function)
{
    if (adaptive_has_retired())
        adaptive_flag_node(counts_node(&thread->own, function), FUNCTION_RETIRED);
}

bool adaptive_forget_retired(struct track *track)
{
    uint64_t count = adaptive ? LOAD(adaptive->retirements) : 0;
    if (track->retirements_seen == count)
        return false;
    track->retirements_seen = count;
    struct frame *kept = track->frames, *top = track->top;
    bool has_gap = false, had_any = false;
    for (struct frame *frame = track->frames + 1; frame <= top; frame++) {
        uintptr_t function = live_key_address(frame->key);
        if (frame_is_function(frame) && function_state(function) & FUNCTION_RETIRED) {
            if (table_get(&adaptive->sites, frame->pc) & SITE_INLINED)
                note_hidden_copy(frame->pc);
            has_gap = had_any = true;
        } else if (frame_flags(frame) & FRAME_GAP && had_any) {
            has_gap = true;
        } else {
            if (has_gap && !(frame_flags(kept) & FRAME_GAP))
                frames_make_gap(track, ++kept, frame);
            *++kept = *frame;
            if (has_gap)
                frame_add_flags(kept, FRAME_WATCHED);
            has_gap = false;
        }
    }
    while (frame_flags(kept) & FRAME_GAP)
        kept--;
    track->top = kept;
    return had_any;
}

/* Clears what is known of the module, or without one, of all code that is no longer loaded. */
static void forget(const struct live_module *module)
{
    struct address_table *tables[] = {&adaptive->functions, &adaptive->sites, &adaptive->homes,
                                      &adaptive->scores, &adaptive->modules};
    struct dl_find_object object;
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        struct table_slot *slots = tables[i]->slots;
        for (struct table_slot *slot = slots; slot < slots + TABLE_SLOTS; slot++)
            if (LOAD(slot->value) &&
                (module ? slot->address - module->start < module->end - module->start
                        : _dl_find_object((void *)slot->address, &object) != 0))
                PUBLISH(slot->value, 0);
    }
}

void adaptive_forget_module(const struct live_module *module)
{
    if (adaptive_is_on())
        forget(module);
}

void adaptive_forget_unloaded(void)
{
    if (adaptive_is_on() && (process_generation > 1 || !process_has_profile()))
        forget(NULL);
}
