/* What the files of `--with` share. Unless said otherwise, functions need the thread entered. */
#ifndef SHIM_FEATURES_METRICS_METRICS_H
#define SHIM_FEATURES_METRICS_METRICS_H

#include "format/locks.h"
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
    uint64_t queue_ns;
    uint64_t switches_at_queue; /* Run-queue time can't grow without another switch. */
    uint64_t early_queue_ns;    /* Read ahead of the wait that it is part of. */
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
    const void *lock;
    struct seat *seat;
    struct live_amount *blocked;
    uint64_t since; /* On the recording clock. */
    enum lock_type type;
};

enum {
    AMOUNT_CACHE_BITS = 9,
    SHARE_BITS = 32
};

struct thread_metrics {
    struct thread_metrics *next;
    uint64_t settled_at; /* Ticks: the kernel's counts up to then have been charged. */
    bool settled_by_gap;
    uint64_t read_at, read_at_recorded; /* Of the last gap: in ticks, and on the recording clock. */
    uint64_t resets_seen;
    uint64_t
        unrecorded_share; /* Of the gap that is being charged, with SHARE_BITS binary places. */
    struct usage usage;
    struct counters counters;
    struct wait wait;
    /* A node's amounts are a list, which histograms and locks make long. */
    struct cached_amount {
        const struct live_node *node;
        struct live_amount *amount;
    } amounts[1 << AMOUNT_CACHE_BITS];
};

/* The enum option_with flags that were asked for and can be recorded. */
extern uint32_t metrics_recorded;

/* Lists the metric in the profile, and returns its name for metric_add. */
struct live_string *metric_declare(const char *name);
/* Says why something is left out: in every profile, and on stderr unless a parent has. */
void metric_warn(const char *first, const char *second, const char *third);

/* For a wrapper, with no thread entered. Starts no profile: a shell that allocates leaves none. */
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
    struct cached_amount *cached = &metrics->amounts[hash >> (64 - AMOUNT_CACHE_BITS)];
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
ALWAYS_INLINE void metric_add(struct thread *thread, struct live_node *node,
                              struct live_string *name, uint64_t value)
{
    if (value && name && node)
        amount_add(thread, node, LIVE_AMOUNT_METRIC, name, 0, value);
}

/* The kernel can't tell how much of a count came before a reset, or during a stop. */
static inline uint64_t recorded_part(const struct thread *thread, uint64_t count)
{
    uint64_t share = ((const struct thread_metrics *)thread->metrics)->unrecorded_share;
    return count -
           (uint64_t)(((__uint128_t)count * share + (1ULL << (SHARE_BITS - 1))) >> SHARE_BITS);
}

/*
 * The `charge` functions give a node what the kernel has counted since the last of them.
 * With a NULL node that is discarded.
 */
void usage_declare(void);
void usage_charge(struct thread *thread, struct live_node *node);
/* After usage_charge. Returns the part of `wait_ns` that was spent on the run queue. */
uint64_t usage_charge_queue(struct thread *thread, struct live_node *node, uint64_t wait_ns);
void usage_close(struct usage *usage);

bool counters_declare(void); /* False if no event can be counted. */
void counters_open(struct thread *thread);
void counters_charge(struct thread *thread, struct live_node *node);
void counters_close(struct counters *counters);

void allocations_declare(void);

void waits_declare(void);
/* The node was blocked for this long: if it is in a wrapped wait, that is why. */
void waits_charge(struct thread *thread, struct live_node *node, uint64_t ns);
void waits_abandon(struct wait *wait);

#endif
