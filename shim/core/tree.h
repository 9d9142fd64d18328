/* A call tree with its private index and frame stack: one per thread or fiber. */
#ifndef SHIM_CORE_TREE_H
#define SHIM_CORE_TREE_H

#include "shim/file/intern.h"
#include "treeprof.h"

/* Set in frame.key when `flags` is valid. The key then matches no function, so exits go slow. */
#define FRAME_SPECIAL (1ULL << 63)

enum frame_flag {
    FRAME_UNCOUNTED = 1,    /* Its entry is not in its node's calls. */
    FRAME_PARTIAL = 2,      /* Not timed from its entry, so no part of the minimum or maximum. */
    FRAME_TAGGED = 4,       /* A function that was given a tag. */
    FRAME_ENDED = 8,        /* A span that closes once the functions above it have. */
    FRAME_SUPPRESSING = 16, /* Nothing above it is recorded. */
    FRAME_WATCHED = 32,     /* Its exit has more to do than close it. */
    FRAME_AT_SETJMP = 64,   /* A span that was open when its function called setjmp. */
    FRAME_GAP = 128,        /* Stands for retired functions, and closes with the frame above. */
    FRAME_AFTER_GAP = 256,  /* Retired functions lie between it and the frame below. */
    FRAME_OUTLINED = 512,   /* An OpenMP region or task: the stack beyond it is not its path. */
    FRAME_TASK = 1024,
    FRAME_IDLE = FRAME_UNCOUNTED | FRAME_PARTIAL /* Opened while nothing was recorded. */
};

/* An open call or span. For a plain function, the hooks set only the fields up to `start`. */
struct frame {
    uint64_t key;
    struct live_node *node; /* NULL if it was opened while nothing was recorded. */
    uintptr_t sp; /* A span takes its parent's: it may outlive the function it began in. */
    union {
        uintptr_t call_site;
        uintptr_t span_sp;
    };
    uintptr_t pc; /* Where the hook returned to. */
    uint64_t start;
    union {
        uint64_t span_id;
        uint64_t entry_ticks; /* Of a function in adaptive mode: what its slow entry has cost. */
    };
    uint64_t tag;
    uint64_t flags;
    /* For feature.opened to fill. `start` moves when a call is tagged or suspended. */
    uint64_t feature_words[3];
};

struct track {
    struct frame *top;
    struct frame *last; /* The last frame that there is room for. */
    struct live_node **index;
    uint64_t index_mask;
    struct live_tree *tree;
    uint64_t last_span_id;
    uint64_t waited_ticks; /* All wait so far: the difference gives a call's. */
    uint32_t suppressed;   /* How many suppressing frames are open. */
    uint32_t generation;
    struct frame *frames; /* The first stands for the root. */
    uint64_t unstacked;   /* Open calls for which there was no frame. */
    uint64_t indexed, modules_seen;
    struct live_node *newest;
    struct slab slab;
    bool is_full;        /* Allocating a node has failed, and is not tried again. */
    bool keeps_unloaded; /* Its index also has the nodes of unloaded modules. */
    uint64_t retirements_seen;
    uint32_t call_sites; /* Nodes of that kind in its tree. */
    struct {
        uint64_t span_id;
        uint32_t span, function; /* Places on the frame stack. */
    } shortcut;       /* From a span to the function below it, to skip a long run of open spans. */
    bool lacks_nodes; /* Some frames were opened without a node. */
    void *timeline, *metrics;            /* The features' own. They outlive the tree. */
    struct live_node *sampled_in_kernel; /* Where a tick last found system time, or NULL. */
};

/* What tells a node from its siblings. A string tag is given by its bytes. */
struct identity {
    uint64_t key;
    uint64_t tag; /* The integer, or the string's hash. */
    const char *bytes;
    uint32_t length;
};

/* The key's kind lies in bits too high to reach the result, so it goes into `salt`. */
ALWAYS_INLINE uint64_t salted_hash(const struct live_node *parent, uint64_t key, uint64_t salt)
{
    return (((uintptr_t)parent << 9) + key + salt * 0x2545f491) * 0x9e3779b97f4a7c15 >> 36;
}

ALWAYS_INLINE uint64_t tree_hash(const struct live_node *parent, uint64_t key, uint64_t tag)
{
    return salted_hash(parent, key, tag + live_key_kind(key));
}

/*
 * Looks a child up in the index. Caching each node's last child measured no faster: the probe
 * overlaps with the clock read, and a cache miss costs a mispredicted branch.
 */
ALWAYS_INLINE struct live_node *tree_find(const struct track *track, const struct live_node *parent,
                                          struct identity wanted)
{
    for (uint64_t at = tree_hash(parent, wanted.key, wanted.tag);; at++) {
        struct live_node *node = track->index[at & track->index_mask];
        if (unlikely(!node))
            return NULL;
        if (unlikely(node->key != wanted.key || node->parent != parent))
            continue;
        if (likely(wanted.bytes
                       ? string_is((struct live_string *)node->tag, wanted.bytes, wanted.length)
                       : node->tag == wanted.tag))
            return node;
    }
}

enum search {
    SEARCH_ALL_SLOTS,
    SEARCH_FIRST_SLOT /* For an untagged function. It may miss, but needs few registers. */
};

ALWAYS_INLINE struct live_node *tree_search(const struct track *track,
                                            const struct live_node *parent, struct identity wanted,
                                            enum search search)
{
    if (search == SEARCH_ALL_SLOTS)
        return tree_find(track, parent, wanted);
    struct live_node *node = track->index[salted_hash(parent, wanted.key, 0) & track->index_mask];
    return likely(node && node->key == wanted.key && node->parent == parent) ? node : NULL;
}

ALWAYS_INLINE struct identity untagged(uint64_t key)
{
    return (struct identity){.key = key};
}

/* The identity of a node or frame, from its key and its `tag` field. */
struct identity stored_identity(uint64_t key, uint64_t tag);

/* Gives the track a new, empty tree, and keeps its frames, which lose their nodes. */
bool track_create_tree(struct track *track, bool is_fiber);
/* Finds or adds a child. NULL at the memory limit; the depth limit is the caller's business. */
struct live_node *tree_child(struct track *track, struct live_node *parent, struct identity wanted);
/* The same for a node of another tree, whose module may be gone. */
struct live_node *tree_child_like(struct track *track, struct live_node *parent,
                                  const struct live_node *model);
/* The node for a call from `parent`: past a limit, a flat one. Never NULL. */
struct live_node *tree_callee(struct track *track, struct live_node *parent,
                              struct identity wanted);
/* The flat node below [overflow] for a node that found no room. Never NULL. */
struct live_node *tree_overflow_like(struct track *track, const struct live_node *model);
struct live_node *tree_overflow_marker(const struct track *track);
void tree_forget_unloaded(struct track *track);
void tree_clear(struct live_tree *tree);
void node_clear(struct live_node *node);
void tree_set_name(struct live_tree *tree, const char *name);

/* Finds or adds the amount that equals `like` in all but its value. NULL without memory. */
struct live_amount *node_amount(struct track *track, struct live_node *node,
                                const struct live_amount *like);
/* Before a lock amount is added to a node: if that lists too many locks, makes it LOCK_OTHERS. */
void locks_fit_amount(const struct live_node *node, struct live_amount *like);
/* Adds to a named metric, or counts it as dropped. */
void node_add_metric(struct track *track, struct live_node *node, struct live_string *name,
                     uint64_t value);
bool node_add_record(struct track *track, struct live_node *node, const struct live_record *record);

ALWAYS_INLINE void node_note_duration(struct live_node *node, uint64_t ticks)
{
    if (unlikely(ticks < node->min_ticks))
        node->min_ticks = ticks;
    if (unlikely(ticks > node->max_ticks))
        node->max_ticks = ticks;
}

static inline void tree_drop(struct live_tree *tree, enum live_dropped what, uint64_t count)
{
    __atomic_fetch_add(&tree->dropped[what], count, __ATOMIC_RELAXED);
}

static inline uint64_t frame_flags(const struct frame *frame)
{
    return frame->key & FRAME_SPECIAL ? frame->flags : 0;
}

static inline void frame_add_flags(struct frame *frame, uint64_t flags)
{
    frame->flags = frame_flags(frame) | flags;
    IN_ORDER();
    frame->key |= FRAME_SPECIAL;
}

static inline bool frame_is_function(const struct frame *frame)
{
    return live_key_kind(frame->key) == LIVE_NODE_FUNCTION;
}

#endif
