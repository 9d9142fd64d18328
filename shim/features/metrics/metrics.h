/*
 * What the files of `--with` share. Each word of WITH_TABLE has a metric_source, to which metrics.c
 * passes the core's events. Unless said otherwise, functions need the thread entered.
 */
#ifndef SHIM_FEATURES_METRICS_METRICS_H
#define SHIM_FEATURES_METRICS_METRICS_H

#include "format/control.h"
#include "internal/wrapped_call.h"
#include "shim/core/thread.h"
#include "shim/file/state.h"
#include "shim/os/descriptor.h"
#include "shim/os/settings.h"

enum usage_count {
    SWITCHES_VOLUNTARY,
    SWITCHES_INVOLUNTARY,
    FAULTS_MINOR,
    FAULTS_MAJOR,
    USAGE_COUNTS
};

/* The kernel's figures for the thread, as last read. */
struct usage {
    uint64_t counts[USAGE_COUNTS];
    uint64_t queue_ns, ticked_ns, system_ns;
    uint64_t switches_at_queue; /* Run-queue time can't grow without another switch. */
    uint64_t early_queue_ns;    /* Already read, but part of the next gap's wait. */
    bool knows_queue;
    struct descriptor schedstat;
};

struct counters {
    struct descriptor events[OPTION_MAX_PERF_EVENTS]; /* The first leads the group. */
    uint64_t counts[OPTION_MAX_PERF_EVENTS];
    bool open;
    uint64_t retry_at; /* Ticks. 0 unless opening them failed. */
};

/* The blocking call that the thread is in. */
struct wait {
    struct live_node *node; /* NULL if it is not recorded. */
    const void *lock;       /* NULL if it is in none. */
    uintptr_t sp;           /* The wrapper's. */
    struct waiter_slot *slot;
    struct live_amount *blocked;
    uint64_t since;         /* On the recording clock. */
    uint64_t waited_before; /* The track's waited_ticks then. */
    enum lock_type type;
    struct holder_wait on_arrival; /* At a barrier: what the others had waited. */
};

enum {
    FIRST_AMOUNT_CACHE_BITS = 9,
    MOST_AMOUNT_CACHE_BITS = 19,
    SHARE_BITS = 32
};

struct thread_metrics {
    struct thread_metrics *next;
    uint64_t charged_at; /* Ticks: the kernel's counts up to then have been charged. */
    bool charged_by_gap;
    uint64_t gap_at,
        gap_at_recorded; /* The last gap's end: in ticks, and on the recording clock. */
    uint64_t resets_seen;
    /* The fraction of the current gap that was not recorded, with SHARE_BITS binary places. */
    uint64_t unrecorded_share;
    /* For wrapped calls, where the hooks read no clock. */
    uint64_t off_cpu_at, off_cpu_ns, charged_wait_ns;
    /* The frame of the latest call that is_outermost_only, which may since have closed. */
    uint64_t outermost_key, outermost_level;
    struct usage usage;
    struct counters counters;
    struct wait wait;
    struct worker *worker;     /* NULL unless it has been an OpenMP worker. */
    struct cached_file *files; /* NULL without --with io. */
    /* Saves searching a node's list of amounts, which histograms and locks make long. */
    struct cached_amount {
        const struct live_node *node;
        struct live_amount *amount;
    } * amounts;
    uint32_t amount_cache_bits, amount_cache_misses;
};

/* Any function but `declare` may be NULL. None is called unless the source is recorded. */
struct metric_source {
    bool needs_timed_calls; /* Then it is left out, with a warning, where hooks read no clock. */
    const struct wrapped *wrapped; /* One function of its wrapper library, if it has one. */
    /* At the start of each profile. Declares its metrics, or warns and returns false. */
    bool (*declare)(void);
    void (*process_finishing)(void); /* As in struct feature. */
    void (*thread_started)(struct thread *thread);
    void (*thread_ended)(struct thread *thread);
    /* The thread has ended, or is a parent's after fork. May be called again. */
    void (*release)(struct thread_metrics *metrics);
    /*
     * After a long gap between events, in which `node` waited `wait_ns` for causes that no earlier
     * source accounts for. Returns the part that this one does. With a NULL node, discards counts.
     */
    uint64_t (*gap)(struct thread *thread, struct live_node *node, uint64_t wait_ns);
    /*
     * Control leaves `node`, by a call or a return. `just_charged` is true if counts were charged
     * too recently for a page fault to have happened since. Returns whether it asked the kernel.
     */
    bool (*left)(struct thread *thread, struct live_node *node, bool just_charged);
    void (*closed)(struct thread *thread, struct frame *frame, uint64_t now);
    /* Before the leaf of one of its wrapped calls is opened. `sp` is the wrapper's. */
    void (*call_began)(struct thread *thread, struct wrapped_call *call, uintptr_t sp);
    /*
     * After the leaf is closed; `ticks` is its recorded length. `leaf` is NULL if the call has
     * none, or nothing is being recorded. Not called if a jump or unwinding leaves the call.
     */
    void (*call_ended)(struct thread *thread, struct wrapped_call *call, struct live_node *leaf,
                       uint64_t ticks);
};

#define METRIC_SOURCE(name, word, ...) extern const struct metric_source word##_source;
WITH_TABLE(METRIC_SOURCE)
extern HIDDEN const struct metric_source *const metric_sources[WITH_WORDS];

/* The enum with_flag flags that were asked for and can be recorded. */
extern HIDDEN uint32_t metrics_recorded;
extern HIDDEN struct live_string *metric_names[METRIC_IDS]; /* NULL unless declared. */

static inline struct thread_metrics *metrics_of(const struct thread *thread)
{
    return thread->metrics;
}

/* Lists the metric in the profile. */
void metric_declare(enum metric_id id);
struct live_string *metric_declare_named(const char *name);
/* Says why something is left out: in every profile, and on stderr unless a parent has. */
void metric_warn(const char *first, const char *second, const char *third);
/* For what every rank would say: only the first prints it. */
void metric_warn_for_job(const char *sentence);
/* The same at exit, if a source saw nothing. Not in a process that starts others, as scripts do. */
void metric_warn_unused(const char *sentence);

/*
 * thread_enter for a wrapper. It never starts a profile, or every shell that calls malloc would
 * leave one.
 */
ALWAYS_INLINE struct thread *metrics_enter(uintptr_t sp)
{
    if (unlikely(!this_thread) && !process_has_profile())
        return NULL;
    struct thread *thread = thread_enter(sp);
    if (likely(!thread || thread->metrics))
        return thread;
    thread_leave(thread);
    return NULL;
}

/* Time outside all functions and spans is not in the profile, so neither are its parts. */
static inline bool is_outside(const struct live_node *node)
{
    return !node || !node->parent;
}

struct live_amount *amount_find(struct thread *thread, struct live_node *node,
                                const struct live_amount *like, struct cached_amount *cached);

/* Adds to a named metric or a latency bucket, or counts it as dropped. */
ALWAYS_INLINE void amount_add(struct thread *thread, struct live_node *node,
                              enum live_amount_kind kind, struct live_string *name, uint64_t detail,
                              uint64_t value)
{
    struct thread_metrics *metrics = thread->metrics;
    uint64_t hash = (((uintptr_t)node << 9) + (uintptr_t)name + detail) * 0x9e3779b97f4a7c15;
    struct cached_amount *cached = &metrics->amounts[hash >> (64 - metrics->amount_cache_bits)];
    struct live_amount *amount = cached->amount;
    if (unlikely(cached->node != node || amount->name != name || amount->detail != detail)) {
        struct live_amount like = {.kind = kind, .name = name, .detail = detail};
        amount = amount_find(thread, node, &like, cached);
        if (!amount)
            return;
    }
    amount->value += value;
}

/* Does nothing for a metric that was not declared, or without a node. */
ALWAYS_INLINE void metric_add(struct thread *thread, struct live_node *node, enum metric_id id,
                              uint64_t value)
{
    if (value && metric_names[id] && node)
        amount_add(thread, node, LIVE_AMOUNT_METRIC, metric_names[id], 0, value);
}

/* Scales a count of the kernel's down to the part of the gap that was being recorded. */
static inline uint64_t recorded_part(const struct thread *thread, uint64_t count)
{
    uint64_t share = metrics_of(thread)->unrecorded_share;
    return count -
           (uint64_t)(((__uint128_t)count * share + (1ULL << (SHARE_BITS - 1))) >> SHARE_BITS);
}

/* From a time on the recording clock, or a later reset, to a time on the tick clock. */
ALWAYS_INLINE uint64_t recorded_ticks_since(const struct thread *thread, uint64_t since,
                                            uint64_t now)
{
    uint64_t until = control_recording_time(&thread->control, now);
    since = since > thread->control.reset_at ? since : thread->control.reset_at;
    return until > since ? until - since : 0;
}

static inline bool is_wrapped_call(const struct live_node *node)
{
    return live_key_kind(node->key) == LIVE_NODE_SPAN && node->site->flags & LIVE_SITE_WRAPPED;
}

/* NULL unless the frame is a wrapped call's leaf, and has its node. */
static inline const struct wrapped_function *frame_wrapped_function(const struct frame *frame)
{
    const struct live_node *node = frame->node;
    bool is_leaf = node && is_wrapped_call(node);
    return is_leaf ? (const struct wrapped_function *)live_key_address(node->key) : NULL;
}

/* Ends the thread's wait for a lock if a jump to `sp` leaves it, and says whether it did. */
bool waits_jumped(struct thread *thread, uintptr_t sp);

#endif
