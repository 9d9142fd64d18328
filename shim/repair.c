#include "shim/repair.h"

#include "shim/fibers.h"

#include <signal.h>

/* The entry hook of a function that has a stack frame of its own is called within this. */
enum {
    LONGEST_PROLOGUE = 512,
    LONGEST_SCAN = 16 << 20,
    HOOK_STACK_USE = 4096
};

static bool is_in_prologue(const struct frame *frame)
{
    return frame->pc - live_key_address(frame->key) <= LONGEST_PROLOGUE;
}

/*
 * An inlined function shares the stack frame of the one around it, and so its return address. Its
 * stack pointer proves nothing: arguments may have been pushed when its hook ran.
 */
static bool is_inlined(const struct track *track, const struct frame *frame)
{
    const struct frame *outer = frame - 1;
    while (outer > track->frames && !frame_is_function(outer))
        outer--;
    if (outer == track->frames || outer->call_site != frame->call_site)
        return false;
    if (frame->sp >= outer->sp)
        return true;
    return frame->pc != outer->pc && !is_in_prologue(frame);
}

/* In adaptive mode, the function that it is inlined in may have been retired. */
static bool may_be_inlined(const struct track *track, const struct frame *frame)
{
    return is_inlined(track, frame) || (track->retirements_seen && !is_in_prologue(frame));
}

static bool has_own_stack_frame(const struct track *track, const struct frame *frame)
{
    return frame_is_function(frame) && !is_inlined(track, frame);
}

static uintptr_t own_sp(const struct frame *frame)
{
    return frame_is_function(frame) ? frame->sp : frame->span_sp;
}

static void close_dead(struct thread *thread, const struct frame *kept)
{
    struct track *track = thread->track;
    if (kept == track->top)
        return;
    if (thread_is_recording(thread))
        tree_drop(track->tree, LIVE_DROPPED_REPAIRED_FRAMES, (uint64_t)(track->top - kept));
    track->unstacked = 0;
    frames_close_above(thread, kept);
}

/*
 * Where the new call's stack frame ends, or a place below that. A call with a large frame has a low
 * stack pointer even when its caller is above the dead frames.
 */
static uintptr_t frame_end(const struct track *track, struct origin origin)
{
#if defined(__x86_64__)
    /* The return address ends the frame, so the scan never leaves it. */
    const uintptr_t *word = (const uintptr_t *)origin.sp;
    while (*word != origin.call_site && (uintptr_t)word < origin.sp + LONGEST_SCAN)
        word++;
    if (*word != origin.call_site)
        return origin.sp;
    /* That may be a copy which an exit hook left. The real one is just below the caller's frame. */
    uintptr_t end = (uintptr_t)(word + 1);
    for (const struct frame *frame = track->top; frame > track->frames; frame--) {
        if (frame->sp >= end + HOOK_STACK_USE)
            break;
        /* A dead frame may have been on a neighbouring stack that is gone. */
        const uintptr_t *slot = (const uintptr_t *)frame->sp - 1;
        if (slot >= word && (((uintptr_t)slot ^ (uintptr_t)word) < 4096 || system_can_read(slot)) &&
            *slot == origin.call_site)
            return frame->sp;
        if (frame_is_function(frame) && frame->call_site == origin.call_site)
            break;
    }
    return end;
#else
    (void)track;
    return origin.sp;
#endif
}

/* The newest frame that is still alive when a call begins at `origin`. */
static const struct frame *newest_alive(const struct track *track, struct origin origin,
                                        uintptr_t end)
{
    const struct frame *kept = track->top;
    for (const struct frame *frame = track->top; frame > track->frames; frame--) {
        if (!frame_is_function(frame))
            continue;
        if (frame->sp == origin.sp && frame->pc == origin.pc) {
            kept = frame - 1;
        } else if (frame->sp < (frame->call_site == origin.call_site ? origin.sp : end)) {
            if (!may_be_inlined(track, frame))
                kept = frame - 1;
        } else if (frame->sp > origin.sp) {
            break;
        }
    }
    return kept;
}

void repair_before_call(struct thread *thread, uintptr_t function, struct origin origin)
{
    fibers_follow_return(thread, origin.sp);
    struct track *track = thread->track;
    const struct frame *top = track->top;
    if (top == track->frames)
        return;
    /* A path that was seen before is believed, unless the stack pointer speaks against it. */
    if (origin.sp <= top->sp && top->node && tree_find(track, top->node, untagged(function)))
        return;
    bool scans =
        origin.call_site && (top->call_site != origin.call_site || !frame_is_function(top));
    const struct frame *kept =
        newest_alive(track, origin, scans ? frame_end(track, origin) : origin.sp);
    /* A signal's stack may lie anywhere, but dead frames on that same stack are really dead. */
    if (kept != top && !(kept[1].sp != origin.sp && on_signal_stack()))
        close_dead(thread, kept);
}

void repair_before_span(struct thread *thread, uint64_t key, struct origin origin)
{
    fibers_follow_return(thread, origin.span_sp);
    const struct treeprof_site *site = (const struct treeprof_site *)live_key_address(key);
    if (!site || !(site->flags & TREEPROF_SITE_SCOPED))
        return;
    /* A scoped span can't begin again in the same place before it has ended. */
    const struct track *track = thread->track;
    for (const struct frame *frame = track->top; frame > track->frames; frame--) {
        if (own_sp(frame) > origin.span_sp)
            return;
        if (!frame_is_function(frame) && frame->span_sp == origin.span_sp &&
            frame->pc == origin.pc) {
            close_dead(thread, frame - 1);
            return;
        }
    }
}

struct frame *repair_find_exiting(struct thread *thread, uintptr_t function, uintptr_t sp)
{
    enum {
        LONGEST_SEARCH = 4096
    };
    fibers_follow_return(thread, sp);
    struct track *track = thread->track;
    uint64_t functions = 0, spans = 0;
    bool counts = thread_is_recording(thread);
    for (struct frame *frame = track->top; frame > track->frames; frame--) {
        if (frame_is_function(frame) && live_key_address(frame->key) == function) {
            if (counts && functions + spans) {
                tree_drop(track->tree, LIVE_DROPPED_REPAIRED_FRAMES, functions);
                tree_drop(track->tree, LIVE_DROPPED_UNENDED_SPANS, spans);
            }
            return frame;
        }
        functions += frame_is_function(frame);
        spans += !frame_is_function(frame) && !(frame_flags(frame) & FRAME_ENDED);
        if (functions > LONGEST_SEARCH && frame->sp > sp)
            break;
    }
    tree_drop(track->tree, LIVE_DROPPED_UNMATCHED_EXITS, counts);
    return NULL;
}

/* A jump out of a handler leaves every frame on the signal's stack, wherever that lies. */
static const struct frame *below_signal_stack(const struct track *track, uintptr_t target)
{
    const struct frame *frame = track->top;
    stack_t stack = {0};
    SYS(SYS_sigaltstack, NULL, &stack);
    uintptr_t low = (uintptr_t)stack.ss_sp;
    if (target - low >= stack.ss_size)
        while (frame > track->frames && own_sp(frame) - low < stack.ss_size)
            frame--;
    return frame;
}

void repair_after_longjmp(struct thread *thread, uintptr_t sp)
{
    struct track *track = thread->track;
    const struct frame *frame = CALLER_SP() > sp ? below_signal_stack(track, sp) : track->top;
    const struct frame *kept = frame;
    /* A function that calls setjmp is never inlined, so whatever is inlined in it is over too. */
    for (; frame > track->frames && own_sp(frame) <= sp; frame--) {
        if (own_sp(frame) < sp || (frame_is_function(frame) && may_be_inlined(track, frame)))
            kept = frame - 1;
        else if (frame_is_function(frame))
            break;
    }
    track->unstacked = kept == track->top ? track->unstacked : 0;
    frames_close_above(thread, kept);
}

void repair_after_catch(struct thread *thread, uintptr_t sp)
{
    struct track *track = thread->track;
    const struct frame *kept = track->top;
    for (const struct frame *frame = track->top; frame > track->frames && frame->sp < sp; frame--)
        if (has_own_stack_frame(track, frame))
            kept = frame - 1;
    track->unstacked = kept == track->top ? track->unstacked : 0;
    frames_close_above(thread, kept);
}
