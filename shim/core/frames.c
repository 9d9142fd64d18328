#include "shim/core/frames.h"

#include "shim/core/adaptive/callers.h"
#include "shim/core/dropped.h"
#include "shim/core/feature.h"
#include "shim/core/modules.h"
#include "shim/core/timing.h"
#include "shim/os/private.h"
#include "shim/os/text.h"

/* Bounds the memory of a program that switches stacks in a way that the shim can't see. */
enum {
    MOST_FRAMES = 1 << 20
};

/* The share of --max-memory that may be spent while nothing is recorded. */
enum {
    EIGHTHS_FOR_STOPPED_NODES = 1,
    EIGHTHS_FOR_TAGS_WITHOUT_NODE = 2
};

bool frames_make_room(struct track *track)
{
    if (likely(track->top < track->last))
        return true;
    size_t count = (size_t)(track->last - track->frames) + 1, size = count * sizeof(struct frame);
    struct frame *larger = count < MOST_FRAMES ? private_allocate(size * 2) : NULL;
    if (!larger)
        return false;
    uint64_t mask = signals_block();
    memcpy(larger, track->frames, size);
    private_retire(track->frames, size);
    track->frames = larger;
    track->top = larger + count - 1;
    track->last = larger + count * 2 - 1;
    signals_restore(mask);
    return true;
}

static bool is_timed(const struct frame *frame)
{
    enum live_node_kind kind = live_key_kind(frame->key);
    return frame->node && (kind == LIVE_NODE_FUNCTION || kind == LIVE_NODE_SPAN);
}

static void count_call(struct track *track, struct live_node *node, uint64_t key)
{
    node->calls++;
    if (likely(!(node->flags & LIVE_NODE_FLAT)))
        return;
    bool has_no_node = live_key_kind(node->key) == LIVE_NODE_MARKER; /* Not even a flat one. */
    if (has_no_node)
        dropped_note_callee(live_key_address(key));
    bool overflowed = has_no_node || node->parent == tree_overflow_marker(track);
    tree_drop(track->tree, overflowed ? LIVE_DROPPED_OVERFLOW_CALLS : LIVE_DROPPED_DEEPER_CALLS, 1);
}

/* Nodes are added while stopped too, to show where a thread is if it blocks across a start. */
static struct live_node *node_for(struct thread *thread, struct live_node *parent,
                                  struct identity identity)
{
    struct track *track = thread->track;
    if (!parent || track->suppressed)
        return NULL;
    if (unlikely(modules_unloading())) {
        module_of(live_key_address(identity.key));
        if (track->modules_seen != modules_version())
            tree_forget_unloaded(track);
    }
    if (unlikely(track->unstacked)) { /* The caller has no frame, so the path is not known. */
        parent->flags |= LIVE_NODE_LOST_CHILDREN;
        parent = tree_overflow_marker(track);
    }
    if (thread->stopped && !arena_used_less_than(EIGHTHS_FOR_STOPPED_NODES))
        return tree_find(track, parent, identity);
    return tree_callee(track, parent, identity);
}

/* The frame stores its tag too: after a fork or a start it may need a new node. */
static void set_identity(struct track *track, struct frame *frame, struct live_node *node,
                         struct identity identity)
{
    frame->node = node;
    frame->tag = node && node->key == identity.key ? node->tag : identity.tag;
    if (identity.bytes && !(node && node->key == identity.key))
        frame->tag = track->suppressed || !arena_used_less_than(EIGHTHS_FOR_TAGS_WITHOUT_NODE)
                         ? 0
                         : (uintptr_t)intern_bytes(&track->slab, identity.bytes, identity.length);
    if (identity.bytes && !frame->tag)
        identity.key = live_key(live_key_kind(identity.key), live_key_address(identity.key), 0);
    frame->key = identity.key | (frame->key & FRAME_SPECIAL);
    track->lacks_nodes |= !node && !track->suppressed;
}

/* A span, so that features need know nothing of gaps. Readers make it a marker. */
static struct identity gap_identity(void)
{
    static const struct treeprof_site site = {"[retired]", "", 0, LIVE_SITE_RETIRED};
    return untagged(live_key(LIVE_NODE_SPAN, (uintptr_t)&site, 0));
}

struct live_node *frames_gap_node(struct track *track, struct live_node *parent)
{
    return parent->key == gap_identity().key ? parent : tree_callee(track, parent, gap_identity());
}

void frames_make_gap(struct track *track, struct frame *gap, const struct frame *above)
{
    *gap = (struct frame){.key = gap_identity().key | FRAME_SPECIAL,
                          .flags = FRAME_GAP | FRAME_ENDED | FRAME_IDLE,
                          .sp = gap[-1].sp,
                          .span_sp = frame_is_function(above) ? above->sp : above->span_sp,
                          .span_id = ++track->last_span_id};
    track->lacks_nodes = true;
}

struct frame *frames_open_detached(struct thread *thread, struct live_node *parent,
                                   struct identity identity, struct origin origin)
{
    struct track *track = thread->track;
    bool recording = thread_is_recording(thread);
    bool timed = recording && live_key_kind(identity.key) != LIVE_NODE_UNTIMED;
    uint64_t now = timed ? timing_charge(thread) : 0, indexed = track->indexed;
    struct live_node *node = node_for(thread, parent, identity);
    bool stacked = !track->unstacked && frames_make_room(track);
    if (timed && track->indexed != indexed)
        now = timing_charge_overhead(thread);
    if (recording && node && identity.key != gap_identity().key)
        count_call(track, node, identity.key);
    if (!stacked)
        return NULL;

    struct frame *frame = track->top + 1;
    frame_prepare(track, track->top, 0, origin);
    frame->span_id = ++track->last_span_id;
    set_identity(track, frame, node, identity);
    frame->start = now;
    if (!recording)
        frame_add_flags(frame, FRAME_IDLE);
    IN_ORDER();
    track->top = frame;
    if (node)
        track->tree->current = node;
    if (now && node)
        FEATURES_IN(call_followers, opened, thread, frame, now);
    return frame;
}

struct frame *frames_open(struct thread *thread, struct identity identity, struct origin origin)
{
    return frames_open_below(thread, callers_node_from(thread, origin.pc), identity, origin);
}

struct frame *frames_open_below(struct thread *thread, struct live_node *parent,
                                struct identity identity, struct origin origin)
{
    struct track *track = thread->track;
    if (parent == track->top->node || !adaptive_has_retired())
        return frames_open_detached(thread, parent, identity, origin);
    /* A timeline nests calls by their frames, so it needs one for the functions between. */
    bool is_function = live_key_kind(identity.key) == LIVE_NODE_FUNCTION;
    struct origin gap_origin = {track->top->sp, {is_function ? origin.sp : origin.span_sp}, 0};
    bool has_gap = track->timeline &&
                   frames_open_detached(thread, track->top->node, gap_identity(), gap_origin);
    struct frame *frame = frames_open_detached(thread, parent, identity, origin);
    if (frame)
        frame_add_flags(frame, has_gap ? FRAME_WATCHED : FRAME_AFTER_GAP);
    if (has_gap)
        frame_add_flags(frame ? frame - 1 : track->top, FRAME_GAP | FRAME_ENDED);
    return frame;
}

void frames_publish_current(struct track *track)
{
    struct frame *frame = track->top;
    while (!frame->node)
        frame--;
    track->tree->current = frame->node;
}

void frames_close_at(struct thread *thread, const struct frame *kept, uint64_t now)
{
    struct track *track = thread->track;
    while (track->top > kept || frame_flags(track->top) & FRAME_ENDED) {
        struct frame *frame = track->top;
        if (is_timed(frame) && !now)
            now = timing_charge(thread);
        if (is_timed(frame) && now) {
            if (!(frame_flags(frame) & FRAME_PARTIAL) && now >= frame->start)
                node_note_duration(frame->node, now - frame->start);
            FEATURES_IN(call_followers, closed, thread, frame, now);
        }
        track->top--;
        if (frame_flags(frame) & FRAME_SUPPRESSING)
            track->suppressed--;
        if (track->top->node)
            track->tree->current = track->top->node;
    }
}

void frames_retag(struct thread *thread, struct identity identity)
{
    struct track *track = thread->track;
    struct frame *frame = track->top;
    struct live_node *old = frame->node;
    uint64_t now = is_timed(frame) ? timing_charge(thread) : 0;
    struct live_node *node = NULL;
    if (old && !(old->flags & LIVE_NODE_FLAT))
        node = tree_child(track, old->parent, identity);
    if (old && !node) {
        tree_drop(track->tree, LIVE_DROPPED_ANNOTATIONS, !thread->stopped);
        return;
    }
    if (node && !(frame_flags(frame) & FRAME_UNCOUNTED) && old->calls) {
        node->calls++;
        old->calls--;
    }
    frame_add_flags(frame, FRAME_TAGGED);
    set_identity(track, frame, node, identity);
    frame->start = now;
    frames_publish_current(track);
}

void frames_interrupt(struct track *track, uint64_t flags)
{
    for (struct frame *frame = track->frames + 1; frame <= track->top; frame++)
        frame_add_flags(frame, flags);
}

void frames_give_nodes(struct track *track)
{
    /* Counted afresh: a signal handler may have jumped away between a push and its count. */
    track->suppressed = 0;
    for (struct frame *frame = track->frames + 1; frame <= track->top; frame++) {
        if (frame_flags(frame) & FRAME_SUPPRESSING) {
            frame->node = frame[-1].node;
            track->suppressed++;
        } else if (!frame->node && !track->suppressed) {
            uint64_t key = frame_key(frame);
            struct identity identity =
                stored_identity(key, live_key_tag_type(key) ? frame->tag : 0);
            struct live_node *parent = frame[-1].node;
            if (frame_flags(frame) & FRAME_AFTER_GAP)
                parent = frames_gap_node(track, parent);
            set_identity(track, frame, tree_callee(track, parent, identity), identity);
        }
    }
    track->lacks_nodes = false;
}

void frames_reopen(struct thread *thread, uint64_t now)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    if (!thread->timed || !call_followers[0])
        return;
    for (struct frame *frame = track->frames + 1; frame <= top; frame++) {
        track->top = frame;
        if (is_timed(frame))
            FEATURES_IN(call_followers, opened, thread, frame, now);
    }
}
