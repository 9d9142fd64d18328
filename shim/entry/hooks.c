/*
 * What -finstrument-functions calls. Each hook has a fast path, for a call that has been seen
 * before, and a slow path that can deal with anything. The fast path is compiled three times, so
 * that the cheapest modes save no registers: in the hook itself, for timelines, and for any mode.
 */
#include "shim/core/compiler_hooks.h"

#include "shim/core/adaptive/budget.h"
#include "shim/core/adaptive/callers.h"
#include "shim/core/adaptive/counts.h"
#include "shim/core/record.h"
#include "shim/core/repair.h"
#include "shim/features/timeline/calls.h"

static struct frame *open_call(struct thread *thread, uintptr_t function, struct origin origin)
{
    struct live_node *caller;
    if (adaptive_has_retired()) {
        caller = callers_of_call(thread, function, origin);
    } else {
        repair_before_call(thread, function, origin);
        caller = thread->track->top->node;
    }
    struct frame *frame = frames_open_below(thread, caller, untagged(function), origin);
    if (!frame) {
        thread->track->unstacked++;
        frame_add_flags(thread->track->top, FRAME_WATCHED);
    }
    return frame;
}

static NEVER_INLINE void enter_slow(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                    uintptr_t pc)
{
    struct thread *thread = thread_enter_for(sp, function);
    if (!thread)
        return;
    uint64_t start = adaptive_is_on() ? clock_ticks() : 0;
    if (!adaptive_is_on() || !adaptive_skips_entry(thread, function, pc)) {
        struct frame *frame = open_call(thread, function, (struct origin){sp, {call_site}, pc});
        if (frame && start)
            frame->entry_ticks = budget_ticks_since(start);
    }
    thread_leave(thread);
    run_deferred();
}

static void close_call(struct thread *thread, uintptr_t function, uintptr_t sp)
{
    uint64_t start = adaptive_is_on() ? clock_ticks() : 0;
    struct frame *frame = repair_find_exiting(thread, function, sp);
    if (!frame) {
        adaptive_mark_count_inexact(thread, function);
        return;
    }
    frames_close_above(thread, frame - 1);
    if (start && frame->node && !(frame_flags(frame) & FRAME_PARTIAL) &&
        thread_is_recording(thread))
        budget_charge(thread, frame, budget_ticks_since(start));
}

static NEVER_INLINE void exit_slow(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                   uintptr_t pc)
{
    struct thread *thread = thread_enter(sp);
    if (!thread)
        return;
    if (!adaptive_is_on() ||
        !adaptive_skips_exit(thread, function, adaptive_exit_site(function, call_site, pc))) {
        if (thread->track->unstacked)
            thread->track->unstacked--;
        else
            close_call(thread, function, sp);
    }
    thread_leave(thread);
    run_deferred();
}

/* While nothing is recorded, the frames are still kept, for the moment that recording starts. */
ALWAYS_INLINE bool idle_enter(struct thread *thread, uintptr_t function, struct origin origin)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    if (!frame_prepare(track, top, function, origin) || (!top->node && !track->suppressed))
        return false;
    struct live_node *node = tree_find(track, top->node, untagged(function));
    /* An unseen jump is noticed when a node is added. Suppressed calls add none, so look here. */
    if (track->suppressed ? origin.sp == top->sp && origin.pc == top->pc : !node)
        return false;
    frame_add_flags(&top[1], FRAME_IDLE);
    if (track->suppressed) {
        cost_add(&thread->cost, track->tree->current, WORK_UNTIMED_ENTRY);
        top[1].node = NULL;
        IN_ORDER();
        track->top++;
    } else {
        frame_push(track, top, node);
    }
    return true;
}

ALWAYS_INLINE bool idle_exit(struct track *track, uintptr_t function)
{
    struct frame *top = track->top;
    if (top->key != (function | FRAME_SPECIAL) || top->flags != FRAME_IDLE || track->unstacked)
        return false;
    track->top--;
    if (top[-1].node)
        track->tree->current = top[-1].node;
    return true;
}

/* A stack pointer above the top frame's means that this frame was left by a jump. */
ALWAYS_INLINE bool enter_function(struct thread *thread, uint64_t path, uintptr_t function,
                                  struct origin origin, enum search search)
{
    if (unlikely(origin.sp > thread->track->top->sp))
        return false;
    return path == PATH_IDLE ? idle_enter(thread, function, origin)
                             : record_enter(thread, path, untagged(function), origin, search);
}

ALWAYS_INLINE bool is_adaptive(uint64_t path)
{
    return path == PATH_ADAPTIVE || (path == PATH_IDLE && adaptive_is_on());
}

static NEVER_INLINE void end_timed_hook(struct thread *thread, uint64_t state)
{
    cost_time_followers(thread);
    hook_end(thread, state);
}

/* hook_end, after features have seen the call. */
ALWAYS_INLINE void end_followed_hook(struct thread *thread, uint64_t state)
{
    if (cost_is_due(&thread->cost))
        end_timed_hook(thread, state);
    else
        hook_end(thread, state);
}

static NEVER_INLINE void tell_opened(struct thread *thread, uint64_t state)
{
    struct frame *top = thread->track->top;
    FEATURES_IN(call_followers, opened, thread, top, top->start);
    end_followed_hook(thread, state);
    run_deferred();
}

static NEVER_INLINE void tell_closed(struct thread *thread, uint64_t state, uint64_t now)
{
    FEATURES_IN(call_followers, closed, thread, thread->track->top, now);
    frame_pop(thread->track, thread->track->top);
    end_followed_hook(thread, state);
    run_deferred();
}

static NEVER_INLINE void enter_fast(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                    uintptr_t pc, struct thread *thread, uint64_t state)
{
    uint64_t path = hook_path(thread, state);
    struct origin origin = {sp, {call_site}, pc};
    enum verdict verdict = is_adaptive(path) ? adaptive_entry_verdict(function, origin)
                           : path_records(path) || path == PATH_IDLE ? VERDICT_RECORD
                                                                     : VERDICT_ASK;
    bool done = verdict != VERDICT_ASK;
    if (verdict == VERDICT_COUNT && path != PATH_IDLE) {
        done = counts_add_fast(thread, function);
    } else if (verdict == VERDICT_RECORD) {
        done = enter_function(thread, path, function, origin, SEARCH_ALL_SLOTS);
        if (done && path == PATH_ADAPTIVE)
            thread->track->top->entry_ticks = 0;
        if (done && (path == PATH_ADAPTIVE || path == PATH_FOLLOWED) && call_followers[0]) {
            tell_opened(thread, state);
            return;
        }
    }
    hook_end(thread, state);
    if (!done)
        enter_slow(function, call_site, sp, pc);
}

static NEVER_INLINE void exit_fast(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                   uintptr_t pc, struct thread *thread, uint64_t state)
{
    uint64_t path = hook_path(thread, state);
    struct frame *top = thread->track->top;
    enum verdict verdict = is_adaptive(path)   ? adaptive_exit_verdict(function, call_site, pc)
                           : path == PATH_IDLE ? VERDICT_RECORD
                                               : VERDICT_ASK;
    bool done = verdict == VERDICT_SKIP || verdict == VERDICT_COUNT;
    if (verdict == VERDICT_RECORD && path == PATH_IDLE) {
        done = idle_exit(thread->track, function);
    } else if (verdict == VERDICT_RECORD && top->key == function && !call_followers[0]) {
        done = record_exit(thread, path, top);
        if (done)
            budget_charge(thread, top, 0);
    }
    hook_end(thread, state);
    if (!done)
        exit_slow(function, call_site, sp, pc);
}

/* Where a timeline is the only feature that follows calls, its common case is inlined. */
static NEVER_INLINE void enter_followed(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                        uintptr_t pc, struct thread *thread, uint64_t state)
{
    struct track *track = thread->track;
    struct origin origin = {sp, {call_site}, pc};
    if (unlikely(!enter_function(thread, PATH_FOLLOWED, function, origin, SEARCH_FIRST_SLOT)))
        enter_fast(function, call_site, sp, pc, thread, state);
    else if (likely(!call_followers[1] && calls_open_fast(thread, track->top, track->top->start)))
        end_followed_hook(thread, state);
    else
        tell_opened(thread, state);
}

static NEVER_INLINE void exit_followed(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                       uintptr_t pc, struct thread *thread, uint64_t state)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    uint64_t now = clock_ticks_fast();
    if (unlikely(top->key != function || !record_duration(track, top, now))) {
        hook_end(thread, state);
        exit_slow(function, call_site, sp, pc);
    } else if (likely(!call_followers[1] && calls_close_fast(thread, top, now))) {
        frame_pop(track, top);
        end_followed_hook(thread, state);
    } else {
        tell_closed(thread, state, now);
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler's names. */

__attribute__((aligned(64))) void __cyg_profile_func_enter(void *function, void *call_site)
{
    uintptr_t key = (uintptr_t)function, site = (uintptr_t)call_site;
    struct thread *thread = this_thread;
    if (unlikely(!thread)) {
        enter_slow(key, site, CALLER_SP(), CALLER_PC());
        return;
    }
    uint64_t state = hook_begin(thread, CALLER_SP());
    uint64_t path = hook_path(thread, state);
    struct origin origin = {CALLER_SP(), {site}, CALLER_PC()};
    if (likely(path == PATH_COUNT)
            ? enter_function(thread, PATH_COUNT, key, origin, SEARCH_FIRST_SLOT)
            : likely(path == PATH_EXACT) &&
                  enter_function(thread, PATH_EXACT, key, origin, SEARCH_FIRST_SLOT))
        hook_end(thread, state);
    else if (path == PATH_FOLLOWED)
        enter_followed(key, site, CALLER_SP(), CALLER_PC(), thread, state);
    else
        enter_fast(key, site, CALLER_SP(), CALLER_PC(), thread, state);
}

__attribute__((aligned(64))) void __cyg_profile_func_exit(void *function, void *call_site)
{
    uintptr_t key = (uintptr_t)function, site = (uintptr_t)call_site;
    struct thread *thread = this_thread;
    if (unlikely(!thread)) {
        exit_slow(key, site, CALLER_SP(), CALLER_PC());
        return;
    }
    uint64_t state = hook_begin(thread, CALLER_SP());
    uint64_t path = hook_path(thread, state);
    struct frame *top = thread->track->top;
    if (likely(top->key == key) &&
        (likely(path == PATH_COUNT)
             ? record_exit(thread, PATH_COUNT, top)
             : likely(path == PATH_EXACT) && record_exit(thread, PATH_EXACT, top)))
        hook_end(thread, state);
    else if (path == PATH_FOLLOWED)
        exit_followed(key, site, CALLER_SP(), CALLER_PC(), thread, state);
    else
        exit_fast(key, site, CALLER_SP(), CALLER_PC(), thread, state);
}

/* NOLINTEND(bugprone-reserved-identifier) */
