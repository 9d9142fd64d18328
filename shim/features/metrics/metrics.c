/* `--with`: chooses what can be recorded, and passes the core's events on to each metric. */
#include "shim/features/metrics/metrics.h"

#include "format/control.h"
#include "format/latency.h"
#include "internal/wrappers.h"
#include "shim/core/feature.h"
#include "shim/file/notes.h"
#include "shim/os/clock.h"
#include "shim/os/lookup.h"
#include "shim/os/private.h"
#include "shim/os/settings.h"

enum {
    WITH_USAGE = WITH_SCHED | WITH_FAULTS,
    /* These are taken where the hooks read the clock. */
    WITH_TIMED = WITH_USAGE | WITH_LATENCY | WITH_PERF,
    /* No page fault is over sooner. Many are shorter than the core's gap. */
    SHORTEST_FAULT_NS = 150
};

uint32_t metrics_recorded;

static struct thread_metrics *all_threads;
static uint64_t shortest_fault_ticks;
static bool parent_has_warned;

struct live_string *metric_declare(const char *name)
{
    note_add(LIVE_NOTE_METRIC, name, NULL);
    return intern_text(NULL, name);
}

void metric_warn(const char *first, const char *second, const char *third)
{
    if (!parent_has_warned) {
        warn(first, second, third);
        return;
    }
    char text[720];
    struct builder sentence = builder_on(text, sizeof text);
    builder_add(&sentence, first);
    builder_add(&sentence, second ? second : "");
    builder_add(&sentence, third ? third : "");
    note_add(LIVE_NOTE_WARNING, text, NULL);
}

struct live_amount *amount_find(struct thread *thread, struct live_node *node,
                                const struct live_amount *like, struct cached_amount *cached)
{
    struct live_amount *amount = node_amount(thread->track, node, like);
    if (!amount) {
        tree_drop(thread->track->tree, LIVE_DROPPED_METRICS, 1);
        return NULL;
    }
    cached->node = NULL; /* A signal handler may jump out from between these stores. */
    IN_ORDER();
    cached->amount = amount;
    IN_ORDER();
    cached->node = node;
    return amount;
}

static void warn_untimed(uint32_t with)
{
    static const struct {
        uint32_t flag;
        char name[8];
    } metrics[] = {{WITH_SCHED, "sched"},
                   {WITH_FAULTS, "faults"},
                   {WITH_LATENCY, "latency"},
                   {WITH_PERF, "perf"}};
    char text[48];
    struct builder list = builder_on(text, sizeof text);
    for (size_t i = 0; i < sizeof metrics / sizeof *metrics; i++) {
        if (!(with & metrics[i].flag))
            continue;
        builder_add(&list, list.length ? "," : "--with ");
        builder_add(&list, metrics[i].name);
    }
    metric_warn(text, " is left out: it is measured around timed calls, and none is timed ",
                settings.options.sample ? "with --sample" : "in count mode");
}

/* Whether the program's calls reach a wrapper object. If not, says why. */
static bool wrapper_works(const struct wrapped *wrapped, const char *left_out, const char *object)
{
    if (!wrapped) {
        metric_warn(left_out, "use treeprof run, or add to LD_PRELOAD the library ", object);
        return false;
    }
    /* Where a non-PIE program takes the function's address, it is bound to a PLT stub. */
    if (wrapped->bound == wrapped->wrapper ||
        !lookup_in_module_of((uintptr_t)wrapped->bound, wrapped->name))
        return true;
    metric_warn(left_out, "the program, or a library that is preloaded earlier, has its own ",
                wrapped->name);
    return false;
}

static uint32_t choose_metrics(uint32_t with)
{
    if (with & WITH_TIMED && !thread_times_calls()) {
        warn_untimed(with);
        with &= ~(uint32_t)WITH_TIMED;
    }
    if (with & WITH_ALLOC && !wrapper_works(&treeprof_private_malloc,
                                            "--with alloc is left out: ", "libtreeprof-alloc.so"))
        with &= ~(uint32_t)WITH_ALLOC;
    if (with & WITH_LOCKS && !wrapper_works(&treeprof_private_mutex_lock,
                                            "--with locks is left out: ", "libtreeprof-locks.so"))
        with &= ~(uint32_t)WITH_LOCKS;
    if (with & WITH_PERF && !counters_declare())
        with &= ~(uint32_t)WITH_PERF;
    return with;
}

static void close_descriptors(struct thread_metrics *metrics)
{
    usage_close(&metrics->usage);
    counters_close(&metrics->counters);
}

static void process_started(void)
{
    /* After a fork, these describe the parent's threads. */
    for (struct thread_metrics *metrics = all_threads; metrics; metrics = metrics->next) {
        close_descriptors(metrics);
        metrics->wait = (struct wait){0};
    }
    metrics_recorded = choose_metrics(settings.options.with);
    usage_declare();
    if (metrics_recorded & WITH_LOCKS)
        waits_declare();
    if (metrics_recorded & WITH_ALLOC)
        allocations_declare();
    if (metrics_recorded & WITH_LATENCY) {
        metric_declare("p50_ns");
        metric_declare("p95_ns");
        metric_declare("p99_ns");
    }
    shortest_fault_ticks = ns_to_ticks(SHORTEST_FAULT_NS);
    parent_has_warned = true;
}

/* Like the core with a wait, spreads the counts evenly over a gap that a command has cut. */
static void share_out_gap(const struct thread *thread, struct thread_metrics *metrics)
{
    const struct live_control *control = &thread->control;
    uint64_t now = clock_ticks(), until = control_recording_time(control, now);
    uint64_t since =
        control->resets == metrics->resets_seen ? metrics->read_at_recorded : control->reset_at;
    uint64_t whole = now - metrics->read_at, recorded = until > since ? until - since : 0;
    uint64_t unrecorded = recorded < whole ? whole - recorded : 0;
    for (; whole >> SHARE_BITS; whole /= 2)
        unrecorded /= 2;
    metrics->unrecorded_share = unrecorded ? (unrecorded << SHARE_BITS) / whole : 0;
    metrics->read_at = now;
    metrics->read_at_recorded = until;
    metrics->resets_seen = control->resets;
}

/* Charges the kernel's counts to a node. Returns the run queue's part of the wait. */
static uint64_t settle(struct thread *thread, struct live_node *node, uint64_t wait_ns)
{
    struct thread_metrics *metrics = thread->metrics;
    if (!(metrics_recorded & (WITH_USAGE | WITH_PERF)))
        return 0;
    share_out_gap(thread, metrics);
    counters_charge(thread, node);
    if (metrics_recorded & WITH_USAGE)
        usage_charge(thread, node);
    uint64_t queue_ns = usage_charge_queue(thread, node, wait_ns);
    metrics->unrecorded_share = 0;
    if (metrics_recorded & (WITH_FAULTS | WITH_PERF)) {
        metrics->settled_at = clock_ticks();
        metrics->settled_by_gap = true;
    }
    return queue_ns;
}

static void thread_started(struct thread *thread)
{
    struct thread_metrics *metrics = thread->metrics;
    if (!metrics) {
        metrics = private_allocate(sizeof *metrics);
        if (!metrics) {
            tree_drop(thread->track->tree, LIVE_DROPPED_METRICS, 1);
            return;
        }
        PUSH_SHARED(all_threads, metrics, next);
        thread->metrics = metrics;
    }
    close_descriptors(metrics);
    waits_abandon(&metrics->wait);
    metrics->usage = (struct usage){0};
    for (size_t i = 0; i < sizeof metrics->amounts / sizeof *metrics->amounts; i++)
        metrics->amounts[i].node = NULL;
    if (metrics_recorded & WITH_PERF)
        counters_open(thread);
    settle(thread, NULL, 0);
}

static void thread_ended(struct thread *thread)
{
    struct thread_metrics *metrics = thread->metrics;
    if (!metrics)
        return;
    waits_abandon(&metrics->wait);
    close_descriptors(metrics);
}

static void resumed(struct thread *thread)
{
    if (thread->metrics)
        settle(thread, NULL, 0);
}

static void gap(struct thread *thread, struct live_node *node, uint64_t wait_ticks)
{
    if (!thread->metrics)
        return;
    uint64_t wait_ns = ticks_to_ns(wait_ticks);
    waits_charge(thread, node, wait_ns - settle(thread, is_outside(node) ? NULL : node, wait_ns));
}

/* Control passes from one node to the next, whose time then includes that of these readings. */
static void pass(struct thread *thread, struct live_node *from, struct live_node *to, uint64_t now)
{
    struct thread_metrics *metrics = thread->metrics;
    bool brief = (int64_t)(now - metrics->settled_at) < (int64_t)shortest_fault_ticks;
    bool reads_faults = metrics_recorded & WITH_FAULTS && !brief;
    bool reads_counters = metrics->counters.open && !(brief && metrics->settled_by_gap);
    metrics->settled_by_gap = false;
    metrics->settled_at = now;
    if (!reads_faults && !reads_counters)
        return;
    from = is_outside(from) ? NULL : from;
    if (reads_counters)
        counters_charge(thread, from);
    if (reads_faults)
        usage_charge(thread, from);
    metrics->settled_at = clock_ticks();
    /* Anything much longer was a wait. */
    if (to && metrics->settled_at - now < 8 * tick_clock.gap_ticks)
        to->slow_ticks += metrics->settled_at - now;
}

static void opened(struct thread *thread, struct frame *frame, uint64_t now)
{
    bool inherited = frame_flags(frame) & (FRAME_UNCOUNTED | FRAME_PARTIAL);
    if (metrics_recorded & (WITH_FAULTS | WITH_PERF) && thread->metrics && !inherited)
        pass(thread, frame[-1].node, frame->node, now);
}

static void closed(struct thread *thread, struct frame *frame, uint64_t now)
{
    if (!thread->metrics)
        return;
    if (metrics_recorded & (WITH_FAULTS | WITH_PERF))
        pass(thread, frame->node, frame[-1].node, now);
    if (metrics_recorded & WITH_LATENCY && !(frame_flags(frame) & FRAME_PARTIAL) &&
        now >= frame->start)
        amount_add(thread, frame->node, LIVE_AMOUNT_LATENCY, NULL,
                   latency_bucket(ticks_to_ns(now - frame->start)), 1);
}

static bool wanted(const struct options *options)
{
    return options->with != 0;
}

static bool follows_calls(const struct options *options)
{
    return options->with & (WITH_FAULTS | WITH_LATENCY | WITH_PERF) && thread_times_calls();
}

const struct feature metrics_feature = {
    .wanted = wanted,
    .process_started = process_started,
    .thread_started = thread_started,
    .thread_ended = thread_ended,
    .resumed = resumed,
    .gap = gap,
    .follows_calls = follows_calls,
    .opened = opened,
    .closed = closed,
};
