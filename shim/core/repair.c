#include "shim/core/repair.h"

#include "shim/core/adaptive/adaptive.h"
#include "shim/core/feature.h"
#include "shim/core/fibers.h"
#include "shim/os/text.h"

#include <signal.h>

/* The entry hook of a function that has a stack frame of its own is called within this. */
enum {
    LONGEST_PROLOGUE = 512,
    LONGEST_SCAN = 16 << 20,
    HOOK_STACK_USE = 4096,
    SHORT_RUN_OF_SPANS = 16
};

/* The nearest function's frame, or the root's. Spans that are never ended must not slow this. */
static const struct frame *function_at_or_below(struct track *track, const struct frame *start)
{
    const struct frame *frame = start;
    while (frame > track->frames && !frame_is_function(frame)) {
        bool is_cached = frame == track->frames + track->shortcut.span &&
                         frame->span_id == track->shortcut.span_id;
        frame = is_cached ? track->frames + track->shortcut.function : frame - 1;
    }
    /* Cached a little below the top, as the topmost spans are the first to end. */
    if (start - frame > SHORT_RUN_OF_SPANS) {
        const struct frame *span = start - SHORT_RUN_OF_SPANS / 2;
        track->shortcut.span_id = span->span_id;
        track->shortcut.span = (uint32_t)(span - track->frames);
        track->shortcut.function = (uint32_t)(frame - track->frames);
    }
    return frame;
}

static bool is_in_prologue(const struct frame *frame)
{
    return frame->pc - live_key_address(frame->key) <= LONGEST_PROLOGUE;
}

/*
 * An inlined function shares the stack frame of the one around it, and so its return address. Its
 * stack pointer proves nothing: arguments may have been pushed when its hook ran.
 */
static bool is_inlined(struct track *track, const struct frame *frame)
{
    const struct frame *outer = function_at_or_below(track, frame - 1);
    if (outer == track->frames || outer->call_site != frame->call_site)
        return false;
    if (frame->sp >= outer->sp)
        return true;
    return frame->pc != outer->pc && !is_in_prologue(frame);
}

/* In adaptive mode, the function that it is inlined in may have been retired. */
static bool may_be_inlined(struct track *track, const struct frame *frame)
{
    return is_inlined(track, frame) || (track->retirements_seen && !is_in_prologue(frame));
}

static bool has_own_stack_frame(struct track *track, const struct frame *frame)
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

/* Whether the code there is the system call that ends a signal handler. */
static bool returns_from_signal(uintptr_t call_site)
{
#if defined(__x86_64__)
    static const char code[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f";
#else
    static const char code[] = "\x68\x11\x80\xd2\x01\x00\x00\xd4";
#endif
    return call_site && system_can_read((const uintptr_t *)call_site) &&
           memcmp((const void *)call_site, code, sizeof code - 1) == 0;
}

/* The stack of a function that a signal interrupted in its exit hook holds anything. */
static inline bool has_handler_above(const struct track *track, const struct frame *frame)
{
    while (++frame <= track->top)
        if (frame_is_function(frame) && returns_from_signal(frame->call_site))
            return true;
    return false;
}

/*
 * Where the new call's stack frame ends, or a place below that. A call with a large frame has a low
 * stack pointer even when its caller is above the dead frames.
 */
static uintptr_t frame_end(struct track *track, struct origin origin)
{
#if defined(__x86_64__)
    /* The return address ends the frame, unless the program called the hook with something else. */
    const uintptr_t *word = (const uintptr_t *)origin.sp;
    for (;; word++) {
        bool new_page = (uintptr_t)word % MIN_PAGE_SIZE == 0;
        if (new_page && ((uintptr_t)word - origin.sp > LONGEST_SCAN || !system_can_read(word)))
            return origin.sp;
        if (*word == origin.call_site)
            break;
    }
    /* That may be a copy which an exit hook left. The real one is just below the caller's frame. */
    uintptr_t end = (uintptr_t)(word + 1);
    for (const struct frame *frame = track->top; frame > track->frames; frame--) {
        if (frame->sp >= end + HOOK_STACK_USE)
            break;
        /* A dead frame may have been on a neighbouring stack that is gone. */
        const uintptr_t *slot = (const uintptr_t *)frame->sp - 1;
        if (slot >= word &&
            (((uintptr_t)slot ^ (uintptr_t)word) < MIN_PAGE_SIZE || system_can_read(slot)) &&
            *slot == origin.call_site)
            return has_handler_above(track, frame) ? end : frame->sp;
        if (!frame_is_function(frame)) /* The spans of one function have one stack pointer. */
            frame = function_at_or_below(track, frame) + 1;
        else if (frame->call_site == origin.call_site)
            break;
    }
    return end;
#else
    (void)track;
    return origin.sp;
#endif
}

/* The newest frame that is still alive when a call begins at `origin`. */
static const struct frame *newest_alive(struct track *track, struct origin origin, uintptr_t end)
{
    const struct frame *kept = track->top;
    for (const struct frame *frame = function_at_or_below(track, track->top); frame > track->frames;
         frame = function_at_or_below(track, frame - 1)) {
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
    /* A call path that exists already is trusted, if the stack pointer agrees. */
    if (origin.sp <= top->sp && top->node && tree_find(track, top->node, untagged(function)))
        return;
    bool scans =
        origin.call_site && (top->call_site != origin.call_site || !frame_is_function(top));
    const struct frame *kept =
        newest_alive(track, origin, scans ? frame_end(track, origin) : origin.sp);
    /* A signal may arrive between a function's epilogue and its jump to the exit hook. */
    if (kept == top || (kept[1].pc != origin.pc && returns_from_signal(origin.call_site)))
        return;
    /* A signal's stack may lie anywhere, but dead frames on that same stack are really dead. */
    if (kept[1].sp == origin.sp || !on_signal_stack())
        close_dead(thread, kept);
}

void repair_before_span(struct thread *thread, uint64_t key, struct origin origin)
{
    fibers_follow_return(thread, origin.span_sp);
    const struct treeprof_site *site = (const struct treeprof_site *)live_key_address(key);
    if (!site || !(site->flags & TREEPROF_SITE_SCOPED))
        return;
    /* A scoped span can't begin again in the same place before it has ended. */
    enum {
        MOST_SPANS_SEARCHED = 256
    };
    const struct track *track = thread->track;
    unsigned spans = 0;
    for (const struct frame *frame = track->top; frame > track->frames; frame--) {
        spans += !frame_is_function(frame);
        if (own_sp(frame) > origin.span_sp || spans > MOST_SPANS_SEARCHED)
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
            /* If it were retired, nothing would end the spans that it leaves open. */
            if (spans && !functions)
                adaptive_protect(track);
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

void repair_note_setjmp(struct track *track, uintptr_t sp)
{
    for (struct frame *frame = track->top;
         frame > track->frames && own_sp(frame) <= sp && !(frame_flags(frame) & FRAME_AT_SETJMP);
         frame--)
        if (!frame_is_function(frame))
            frame_add_flags(frame, FRAME_AT_SETJMP);
}

/* For a span of the function that is jumped to: whether its block began after the setjmp. */
static bool is_left_by_longjmp(const struct frame *span)
{
    if (frame_flags(span) & FRAME_AT_SETJMP)
        return false;
    const struct treeprof_site *site = (const struct treeprof_site *)live_key_address(span->key);
    return frame_flags(span) & FRAME_SUPPRESSING ||
           (system_can_read((const uintptr_t *)site) && site->flags & TREEPROF_SITE_SCOPED);
}

void repair_after_longjmp(struct thread *thread, uintptr_t sp)
{
    FEATURES(jumped, thread, sp);
    struct track *track = thread->track;
    const struct frame *frame = CALLER_SP() > sp ? below_signal_stack(track, sp) : track->top;
    const struct frame *kept = frame;
    /* A function that calls setjmp is never inlined, so whatever is inlined in it is over too. */
    for (; frame > track->frames && own_sp(frame) <= sp; frame--) {
        if (own_sp(frame) < sp ||
            (frame_is_function(frame) ? may_be_inlined(track, frame) : is_left_by_longjmp(frame)))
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
