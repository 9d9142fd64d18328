/* How optional features follow what the core does. One that is off is never called. */
#ifndef SHIM_CORE_FEATURE_H
#define SHIM_CORE_FEATURE_H

#include "internal/options.h"
#include "shim/core/thread.h"

/*
 * Any member but `wanted` may be NULL. Unless said otherwise, a member runs with the thread
 * entered, perhaps in a signal handler or the program's malloc, so it must not use libc or block.
 */
struct feature {
    bool (*wanted)(const struct options *options);
    /* Room in the file for ARENA_TIMELINE. */
    uint64_t (*file_bytes)(const struct options *options);
    /* In the constructor, with no thread entered: may use libc. Hooks may have run already. */
    void (*loaded)(void);
    /* In a child, with no thread entered: see wiped->may_use_libc. A raw fork skips this. */
    void (*forked)(void);
    /* At the first event, and the first after any fork: the file is new, and has no thread. */
    void (*process_started)(void);
    /* At exit, after the program's destructors, with no thread entered: may use libc. */
    void (*process_finishing)(void);
    void (*thread_started)(struct thread *thread); /* Again after a fork. */
    void (*thread_ended)(struct thread *thread);   /* Late destructors may still make calls. */
    /* The track has a new tree, or one that another thread or fiber had before it was merged. */
    void (*tree_started)(struct track *track);
    void (*tree_reset)(struct track *track);
    /* `from`, of an ended thread, is about to be cleared. No thread need be entered. */
    void (*node_merged)(struct track *track, struct live_node *into, struct live_node *from);
    /* The thread is about to give a command or take a snapshot, or has just given a start. */
    void (*flushing)(struct thread *thread);
    /* The thread has applied start, stop or reset, or has switched to another track. */
    void (*resumed)(struct thread *thread);
    /* After a long gap between events, in which `node` was off the CPU for `wait_ticks`. */
    void (*gap)(struct thread *thread, struct live_node *node, uint64_t wait_ticks);
    /* A longjmp is about to leave every function whose stack pointer is below `sp`. */
    void (*jumped)(struct thread *thread, uintptr_t sp);
    /* A record was made, whether or not its node kept it. */
    void (*recorded)(struct thread *thread, const char *key, struct treeprof_value value);

    /*
     * If this returns true, `opened` and `closed` see every recorded, timed frame while it is the
     * top one. An inherited frame, open from before a start, reset or fork, is opened again then,
     * outermost first, with FRAME_UNCOUNTED or FRAME_PARTIAL. LIVE_NODE_UNTIMED frames are not
     * seen.
     */
    bool (*follows_calls)(const struct options *options);
    void (*opened)(struct thread *thread, struct frame *frame, uint64_t now);
    void (*closed)(struct thread *thread, struct frame *frame, uint64_t now);
};

extern const struct feature metrics_feature, heap_feature, sampling_feature, timeline_feature,
    itt_feature;

enum {
    FEATURE_ROOM = 6
};

/* Both end in NULL. */
extern const struct feature *features[FEATURE_ROOM], *call_followers[FEATURE_ROOM];

#define FEATURES_IN(list, member, ...)                            \
    for (const struct feature *const *each = list; *each; each++) \
        if ((*each)->member)                                      \
    (*each)->member(__VA_ARGS__)
#define FEATURES(member, ...) FEATURES_IN(features, member, __VA_ARGS__)

/* Members of struct treeprof_table that belong to features, and work also when those are off. */
void sampling_take_custom(void);
void timeline_event(const char *name, struct treeprof_value tag);
void timeline_gauge(const char *key, struct treeprof_value value, const char *unit);
void timeline_flow(uint64_t id);
int timeline_on_trace(const char *name, treeprof_trace_callback *callback, void *context);

/* For a feature that is switched on while the program runs. Open frames are not opened again. */
void feature_enable(const struct feature *feature);

#endif
