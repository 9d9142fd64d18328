#include "shim/core/spans.h"

#include "shim/core/adaptive/callers.h"
#include "shim/core/annotations.h"
#include "shim/core/fibers.h"
#include "shim/core/record.h"
#include "shim/core/repair.h"

static const struct treeprof_value no_tag;

static NEVER_INLINE uint64_t begin_slow(uint64_t key, struct treeprof_value tag, uintptr_t sp,
                                        uintptr_t pc)
{
    struct thread *thread = thread_enter_for(sp, live_key_address(key));
    if (!thread)
        return 0;
    struct origin origin = {.span_sp = sp, .pc = pc};
    repair_before_span(thread, key, origin);
    origin.sp = thread->track->top->sp;
    struct frame *frame = frames_open(thread, tagged_identity(thread->track, key, tag), origin);
    uint64_t id = frame ? frame->span_id : 0;
    thread_leave(thread);
    run_deferred();
    return id;
}

/* False for a string that is NULL or too long, which takes the slow path. */
ALWAYS_INLINE bool add_tag_fast(struct identity *identity, struct treeprof_value tag)
{
    if (tag.type != TREEPROF_TYPE_STRING) {
        /* As in tagged_identity: a number is one tag, whatever its C type. */
        uint32_t type = tag.type == TREEPROF_TYPE_UNSIGNED && (int64_t)tag.bits >= 0
                            ? TREEPROF_TYPE_SIGNED
                            : tag.type;
        identity->key |= live_key(0, 0, type & 7);
        identity->tag = tag.bits;
        return true;
    }
    const char *bytes = (const char *)tag.bits;
    uint32_t hash = 0, length = 0;
    if (!bytes)
        return false;
    for (; tag.length == TREEPROF_UNTIL_NUL ? bytes[length] != '\0' : length < tag.length;
         length++) {
        if (length == TAG_LENGTH_LIMIT)
            return false;
        hash = string_hash_step(hash, bytes[length]);
    }
    *identity = (struct identity){identity->key | live_key(0, 0, TREEPROF_TYPE_STRING), hash, bytes,
                                  length};
    return true;
}

ALWAYS_INLINE uint64_t begin_fast(struct thread *thread, uint64_t path, enum live_node_kind kind,
                                  const struct treeprof_site *site, struct treeprof_value tag,
                                  uintptr_t sp, uintptr_t pc)
{
    struct track *track = thread->track;
    struct identity identity = untagged(live_key(kind, (uintptr_t)site, 0));
    struct frame *frame = track->top + 1;
    struct origin origin = {track->top->sp, {sp}, pc};
    if (!path_records(path) || !origin.sp || (path == PATH_ADAPTIVE && !callers_are_known(pc)) ||
        !add_tag_fast(&identity, tag) ||
        !record_enter(thread, kind == LIVE_NODE_SPAN ? path : PATH_COUNT, identity, origin,
                      SEARCH_ALL_SLOTS))
        return 0;
    frame->tag = tag.type == TREEPROF_TYPE_NONE ? 0 : frame->node->tag;
    frame->span_id = ++track->last_span_id;
    if (kind == LIVE_NODE_UNTIMED)
        cost_add(&thread->cost, frame[-1].node, WORK_UNTIMED_ENTRY);
    if (tag.type != TREEPROF_TYPE_NONE)
        cost_add(&thread->cost, frame[-1].node,
                 tag.type == TREEPROF_TYPE_STRING ? WORK_STRING_TAG : WORK_NUMBER_TAG);
    if (kind == LIVE_NODE_SPAN && path >= PATH_ADAPTIVE && call_followers[0]) {
        FEATURES_IN(call_followers, opened, thread, frame, frame->start);
        if (cost_is_due(&thread->cost))
            cost_time_followers(thread);
    }
    if (!frame->span_id)
        __builtin_unreachable(); /* Spares the caller its test. */
    return frame->span_id;
}

ALWAYS_INLINE uint64_t begin(enum live_node_kind kind, const struct treeprof_site *site,
                             struct treeprof_value tag, uintptr_t sp, uintptr_t pc)
{
    struct thread *thread = this_thread;
    uint64_t id = 0;
    if (likely(thread)) {
        uint64_t state = hook_begin(thread, sp);
        id = begin_fast(thread, hook_path(thread, state), kind, site, tag, sp, pc);
        hook_end(thread, state);
        if (kind == LIVE_NODE_SPAN)
            run_deferred();
    }
    return likely(id) ? id : begin_slow(live_key(kind, (uintptr_t)site, 0), tag, sp, pc);
}

uint64_t span_begin(const struct treeprof_site *site)
{
    return begin(LIVE_NODE_SPAN, site, no_tag, CALLER_SP(), CALLER_PC());
}

uint64_t span_begin_tagged(const struct treeprof_site *site, struct treeprof_value tag)
{
    return begin(LIVE_NODE_SPAN, site, tag, CALLER_SP(), CALLER_PC());
}

static NEVER_INLINE uint64_t begin_untimed_tagged(const struct treeprof_site *site,
                                                  struct treeprof_value tag, uintptr_t sp,
                                                  uintptr_t pc)
{
    return begin(LIVE_NODE_UNTIMED, site, tag, sp, pc);
}

/* The code for tags is kept out of line, so that the untagged case saves few registers. */
uint64_t span_begin_untimed(const struct treeprof_site *site, struct treeprof_value tag)
{
    if (tag.type != TREEPROF_TYPE_NONE)
        return begin_untimed_tagged(site, tag, CALLER_SP(), CALLER_PC());
    return begin(LIVE_NODE_UNTIMED, site, no_tag, CALLER_SP(), CALLER_PC());
}

/* Opens a frame above which nothing is recorded, and returns its id. Needs room for it. */
ALWAYS_INLINE uint64_t suppress(struct track *track, uintptr_t sp, uintptr_t pc)
{
    struct frame *top = track->top;
    frame_prepare(track, top, live_key(LIVE_NODE_MARKER, 0, 0) | FRAME_SPECIAL,
                  (struct origin){top->sp, {sp}, pc});
    top[1].node = top->node;
    top[1].flags = FRAME_SUPPRESSING;
    top[1].span_id = ++track->last_span_id;
    IN_ORDER();
    track->top = top + 1;
    track->suppressed++;
    return top[1].span_id;
}

static NEVER_INLINE uint64_t suppress_slow(uintptr_t sp, uintptr_t pc)
{
    struct thread *thread = thread_enter(sp);
    if (!thread)
        return 0;
    fibers_follow_return(thread, sp);
    uint64_t id = frames_make_room(thread->track) ? suppress(thread->track, sp, pc) : 0;
    thread_leave(thread);
    return id;
}

uint64_t span_begin_suppressed(void)
{
    struct thread *thread = this_thread;
    if (unlikely(!thread))
        return suppress_slow(CALLER_SP(), CALLER_PC());
    uint64_t state = hook_begin(thread, CALLER_SP());
    struct track *track = thread->track;
    if (unlikely(!path_records(hook_path(thread, state)) || !track->top->sp ||
                 track->top == track->last)) {
        hook_end(thread, state);
        return suppress_slow(CALLER_SP(), CALLER_PC());
    }
    uint64_t id = suppress(track, CALLER_SP(), CALLER_PC());
    cost_add(&thread->cost, track->tree->current, WORK_UNTIMED_ENTRY);
    hook_end(thread, thread->epoch_seen ^ PATH_IDLE);
    return id;
}

/* Functions that were called inside the span and still run keep it open until they return. */
static void end_found(struct thread *thread, struct frame *span)
{
    struct frame *kept = thread->track->top;
    while (kept >= span && !frame_is_function(kept))
        kept--;
    frames_close_above(thread, kept);
    for (struct frame *frame = span; frame <= kept; frame++)
        frame_add_flags(frame, frame_is_function(frame) ? FRAME_WATCHED : FRAME_ENDED);
}

static NEVER_INLINE void end_slow(uint64_t id, uintptr_t sp)
{
    struct thread *thread = id ? thread_enter(sp) : NULL;
    if (!thread)
        return;
    fibers_follow_return(thread, sp);
    struct frame *span = frames_find_span(thread->track, id);
    /* clang runs no exit hooks for an exception, but it does run this. */
    if (span && span != thread->track->top && sp >= span->span_sp && !on_signal_stack()) {
        repair_after_catch(thread, span->span_sp);
        span = frames_find_span(thread->track, id);
    }
    if (span)
        end_found(thread, span);
    else
        tree_drop(thread->track->tree, LIVE_DROPPED_UNMATCHED_SPAN_ENDS, !thread->stopped);
    thread_leave(thread);
    run_deferred();
}

ALWAYS_INLINE bool end_fast(struct thread *thread, uint64_t *state, uint64_t id)
{
    uint64_t path = hook_path(thread, *state);
    struct track *track = thread->track;
    struct frame *top = track->top;
    if (top->span_id != id)
        return false;
    uint64_t kind = top->key >> LIVE_KEY_KIND_SHIFT; /* With FRAME_SPECIAL. */
    if (kind == LIVE_NODE_SPAN &&
        (path == PATH_EXACT || (path == PATH_ADAPTIVE && !call_followers[0])))
        return record_exit(thread, PATH_EXACT, top);
    if ((kind == LIVE_NODE_UNTIMED && path_records(path)) ||
        (kind == LIVE_NODE_SPAN && path == PATH_COUNT))
        return record_exit(thread, PATH_COUNT, top);
    if (path != PATH_IDLE || frame_flags(top) != FRAME_SUPPRESSING)
        return false;
    track->top--;
    if (!--track->suppressed && !thread->stopped)
        *state = thread->epoch_seen ^ thread->fast_path;
    return true;
}

void span_end(uint64_t id)
{
    struct thread *thread = this_thread;
    if (likely(thread)) {
        uint64_t state = hook_begin(thread, CALLER_SP());
        bool done = end_fast(thread, &state, id);
        hook_end(thread, state);
        if (likely(done))
            return;
    }
    end_slow(id, CALLER_SP());
}
