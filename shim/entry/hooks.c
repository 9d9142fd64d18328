/* What -finstrument-functions calls. */
#include "shim/core/compiler_hooks.h"

#include "shim/core/adaptive/adaptive.h"
#include "shim/core/hot.h"
#include "shim/core/repair.h"
#include "shim/features/timeline/calls.h"

static NEVER_INLINE void enter_slow(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                         uintptr_t pc)
{
    struct thread *thread = thread_enter_for(sp, true);
    if (!thread)
        return;
    struct origin origin = {sp, {call_site}, pc};
    if (!adaptive_skips(thread, function, pc, false)) {
        repair_before_call(thread, function, origin);
        if (!frames_open(thread, untagged(function), origin)) {
            thread->track->unstacked++;
            frame_add_flags(thread->track->top, FRAME_WATCHED);
        }
    }
    thread_leave(thread);
    run_after_hook();
}

static void close_call(struct thread *thread, uintptr_t function, uintptr_t sp)
{
    struct frame *frame = repair_find_exiting(thread, function, sp);
    if (!frame) {
        adaptive_mark_count_inexact(thread, function);
        return;
    }
    frames_close_above(thread, frame - 1);
    if (adaptive_is_on() && frame->node && !(frame_flags(frame) & FRAME_PARTIAL)) {
        frame->node->window_ticks += thread->track->tree->last_ticks - frame->start;
        if (adaptive_is_due(frame->node))
            adaptive_consider(thread, frame->node);
    }
}

static NEVER_INLINE void exit_slow(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                        uintptr_t pc)
{
    struct thread *thread = thread_enter(sp);
    if (!thread)
        return;
    if (!adaptive_skips(thread, function, adaptive_exit_site(function, call_site, pc), true)) {
        if (thread->track->unstacked)
            thread->track->unstacked--;
        else
            close_call(thread, function, sp);
    }
    thread_leave(thread);
    run_after_hook();
}

ALWAYS_INLINE bool enter_idly(struct thread *thread, uintptr_t function, struct origin origin)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    if (!hot_prepare(track, top, function, origin) || (!top->node && !track->suppressed))
        return false;
    struct live_node *node = tree_find(track, top->node, untagged(function));
    /* A jump that wasn't seen is caught where a node is added, which suppressed calls never do. */
    if (track->suppressed ? origin.sp == top->sp && origin.pc == top->pc : !node)
        return false;
    frame_add_flags(&top[1], FRAME_IDLE);
    if (track->suppressed) {
        top[1].node = NULL;
        IN_ORDER();
        track->top++;
    } else {
        hot_push(track, top, node);
    }
    return true;
}

ALWAYS_INLINE bool exit_idly(struct track *track, uintptr_t function)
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
ALWAYS_INLINE bool enter_plainly(struct track *track, uintptr_t function, struct origin origin,
                                 bool timed)
{
    return likely(origin.sp <= track->top->sp) &&
           hot_open(track, untagged(function), origin, timed);
}

ALWAYS_INLINE enum verdict verdict_in(uint64_t path, uintptr_t function, uintptr_t site)
{
    if (path == PATH_FOLLOWED || path == PATH_EXACT || path == PATH_COUNT)
        return VERDICT_RECORD;
    if (path != PATH_ADAPTIVE && path != PATH_IDLE)
        return VERDICT_ASK;
    return adaptive_is_on() ? adaptive_verdict(function, site) : VERDICT_RECORD;
}

/* The lanes that need more registers, kept apart so that the others save none. */
static NEVER_INLINE void enter_other_lane(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                          uintptr_t pc, struct thread *thread, uint64_t state)
{
    uint64_t path = hook_path(thread, state);
    struct origin origin = {sp, {call_site}, pc};
    struct track *track = thread->track;
    enum verdict verdict = verdict_in(path, function, pc);
    bool done = verdict == VERDICT_SKIP;
    if (verdict == VERDICT_RECORD && path == PATH_IDLE)
        done = sp <= track->top->sp && enter_idly(thread, function, origin);
    else if (verdict == VERDICT_RECORD)
        done = enter_plainly(track, function, origin, path != PATH_COUNT);
    if (done && path == PATH_FOLLOWED)
        FEATURES_IN(call_followers, opened, thread, track->top, track->top->start);
    hook_end(thread, state);
    if (done)
        run_after_hook();
    else
        enter_slow(function, call_site, sp, pc);
}

ALWAYS_INLINE bool exit_adaptively(struct thread *thread, struct frame *top)
{
    if (adaptive_is_due(top->node) || !hot_close(thread, top, PATH_EXACT))
        return false;
    top->node->window_ticks += thread->track->tree->last_ticks - top->start;
    return true;
}

static NEVER_INLINE void exit_other_lane(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                         uintptr_t pc, struct thread *thread, uint64_t state)
{
    uint64_t path = hook_path(thread, state);
    struct frame *top = thread->track->top;
    enum verdict verdict = verdict_in(path, function, adaptive_exit_site(function, call_site, pc));
    bool done = verdict == VERDICT_SKIP;
    if (verdict == VERDICT_RECORD && path == PATH_IDLE)
        done = exit_idly(thread->track, function);
    else if (verdict == VERDICT_RECORD && top->key == function && path >= PATH_ADAPTIVE)
        done = path == PATH_ADAPTIVE ? exit_adaptively(thread, top)
                                     : hot_close(thread, top, PATH_FOLLOWED);
    hook_end(thread, state);
    if (done)
        run_after_hook();
    else
        exit_slow(function, call_site, sp, pc);
}

/* Only the index's first slot: with a loop, the hook would have to save registers. */
ALWAYS_INLINE bool enter_at_once(struct track *track, uintptr_t function, struct origin origin,
                                 bool timed)
{
    struct frame *top = track->top;
    if (unlikely(origin.sp > top->sp || !hot_prepare(track, top, function, origin)))
        return false;
    struct live_node *node = track->index[salted_hash(top->node, function, 0) & track->index_mask];
    return likely(node && node->key == function && node->parent == top->node) &&
           hot_call(track, top, node, timed);
}

static NEVER_INLINE void show_entry(struct thread *thread, uint64_t state)
{
    struct frame *top = thread->track->top;
    FEATURES_IN(call_followers, opened, thread, top, top->start);
    hook_end(thread, state);
    run_after_hook();
}

static NEVER_INLINE void show_exit(struct thread *thread, uint64_t state, uint64_t now)
{
    FEATURES_IN(call_followers, closed, thread, thread->track->top, now);
    hot_pop(thread->track, thread->track->top);
    hook_end(thread, state);
    run_after_hook();
}

/* These two inline the timeline's common case, if no other feature follows calls. */
static NEVER_INLINE void enter_detailed(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                        uintptr_t pc, struct thread *thread, uint64_t state)
{
    struct track *track = thread->track;
    if (unlikely(!enter_at_once(track, function, (struct origin){sp, {call_site}, pc}, true)))
        enter_other_lane(function, call_site, sp, pc, thread, state);
    else if (likely(!call_followers[1] &&
                    calls_open_fast(thread, track->top, track->top->start)))
        hook_end(thread, state);
    else
        show_entry(thread, state);
}

static NEVER_INLINE void exit_detailed(uintptr_t function, uintptr_t call_site, uintptr_t sp,
                                       uintptr_t pc, struct thread *thread, uint64_t state)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    uint64_t now = read_counter();
    if (unlikely(top->key != function || !hot_charge(track->tree, top->node, now))) {
        hook_end(thread, state);
        exit_slow(function, call_site, sp, pc);
        return;
    }
    node_note_duration(top->node, now - top->start);
    if (unlikely(call_followers[1] || !calls_close_fast(thread, top, now))) {
        show_exit(thread, state, now);
        return;
    }
    hot_pop(track, top);
    hook_end(thread, state);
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
            ? enter_at_once(thread->track, key, origin, false)
            : likely(path == PATH_EXACT) && enter_at_once(thread->track, key, origin, true))
        hook_end(thread, state);
    else if (path == PATH_FOLLOWED)
        enter_detailed(key, site, CALLER_SP(), CALLER_PC(), thread, state);
    else
        enter_other_lane(key, site, CALLER_SP(), CALLER_PC(), thread, state);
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
             ? hot_close(thread, top, PATH_COUNT)
             : likely(path == PATH_EXACT) && hot_close(thread, top, PATH_EXACT)))
        hook_end(thread, state);
    else if (path == PATH_FOLLOWED)
        exit_detailed(key, site, CALLER_SP(), CALLER_PC(), thread, state);
    else
        exit_other_lane(key, site, CALLER_SP(), CALLER_PC(), thread, state);
}

/* NOLINTEND(bugprone-reserved-identifier) */
