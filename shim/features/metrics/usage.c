/* `sched` and `faults`: what the kernel counts for every thread. */
#include "shim/features/metrics/metrics.h"
#include "shim/os/clock.h"
#include "shim/os/task.h"

#include <sys/resource.h>

static const enum metric_id count_ids[USAGE_COUNTS] = {METRIC_SWITCHES_VOLUNTARY,
                                                       METRIC_SWITCHES_INVOLUNTARY,
                                                       METRIC_FAULTS_MINOR, METRIC_FAULTS_MAJOR};

/* `kept` may be NULL. A thread that gets no descriptor to keep opens the file each time. */
static bool read_queue(struct descriptor *kept, uint64_t *queue_ns)
{
    if (kept && descriptor_is_ours(kept))
        return task_read_queue_ns(kept->fd, queue_ns);
    int fd = task_open(0, "schedstat");
    if (fd < 0)
        return false;
    if (kept)
        descriptor_keep(kept, fd, false);
    bool read = task_read_queue_ns(fd, queue_ns);
    SYS(SYS_close, fd);
    return read;
}

static bool declare_sched(void)
{
    uint64_t queue_ns;
    if (read_queue(NULL, &queue_ns))
        metric_declare(METRIC_QUEUE_NS);
    else
        metric_warn("run-queue time is left out: /proc/thread-self/schedstat gives no figures",
                    NULL, NULL);
    metric_declare(METRIC_SWITCHES_VOLUNTARY);
    metric_declare(METRIC_SWITCHES_INVOLUNTARY);
    metric_declare(METRIC_SYSTEM_NS);
    return true;
}

static bool declare_faults(void)
{
    metric_declare(METRIC_FAULTS_MINOR);
    metric_declare(METRIC_FAULTS_MAJOR);
    return true;
}

/* One system call gives the counts of both sources. */
static void charge_counts(struct thread *thread, struct live_node *node)
{
    struct usage *usage = &metrics_of(thread)->usage;
    struct rusage now = {0};
    if (SYS(SYS_getrusage, RUSAGE_THREAD, &now) != 0) {
        tree_drop(thread->track->tree, LIVE_DROPPED_UNREAD_METRICS, 1);
        return;
    }
    const long counts[USAGE_COUNTS] = {now.ru_nvcsw, now.ru_nivcsw, now.ru_minflt, now.ru_majflt};
    for (size_t i = 0; i < USAGE_COUNTS; i++) {
        metric_add(thread, is_outside(node) ? NULL : node, count_ids[i],
                   recorded_part(thread, (uint64_t)counts[i] - usage->counts[i]));
        usage->counts[i] = (uint64_t)counts[i];
    }
}

static uint64_t new_queue_ns(struct thread *thread, struct usage *usage)
{
    uint64_t switches = usage->counts[SWITCHES_VOLUNTARY] + usage->counts[SWITCHES_INVOLUNTARY];
    if (usage->knows_queue && switches == usage->switches_at_queue)
        return 0;
    usage->switches_at_queue = switches;
    uint64_t before = usage->queue_ns;
    bool knew = usage->knows_queue;
    usage->knows_queue = read_queue(thread->ended ? NULL : &usage->schedstat, &usage->queue_ns);
    if (!usage->knows_queue)
        tree_drop(thread->track->tree, LIVE_DROPPED_UNREAD_METRICS, 1);
    return knew && usage->knows_queue ? usage->queue_ns - before : 0;
}

/*
 * These two clocks advance by a whole scheduler tick when one finds the thread running. getrusage
 * smooths them by the thread's ratio so far, which would spread system time over every path.
 */
static void charge_system_time(struct thread *thread, struct live_node *node)
{
    enum {
        THREAD_USER_AND_SYSTEM_CLOCK = -4,
        THREAD_USER_CLOCK = -3
    };
    struct usage *usage = &metrics_of(thread)->usage;
    uint64_t ticked_ns = clock_ns(THREAD_USER_AND_SYSTEM_CLOCK);
    if (ticked_ns == usage->ticked_ns)
        return;
    usage->ticked_ns = ticked_ns;
    uint64_t user_ns = clock_ns(THREAD_USER_CLOCK);
    if (ticked_ns <= user_ns + usage->system_ns)
        return;
    metric_add(thread, node, METRIC_SYSTEM_NS,
               recorded_part(thread, ticked_ns - user_ns - usage->system_ns));
    usage->system_ns = ticked_ns - user_ns;
}

static uint64_t sched_gap(struct thread *thread, struct live_node *node, uint64_t wait_ns)
{
    node = is_outside(node) ? NULL : node;
    charge_counts(thread, node);
    charge_system_time(thread, node);
    if (!metric_names[METRIC_QUEUE_NS])
        return 0;
    struct usage *usage = &metrics_of(thread)->usage;
    uint64_t fresh = recorded_part(thread, new_queue_ns(thread, usage));
    uint64_t queued = fresh + usage->early_queue_ns;
    uint64_t charged = queued < wait_ns ? queued : wait_ns;
    /* A thread that is preempted while it takes these readings sees that wait in its next gap. */
    uint64_t left = queued - charged;
    usage->early_queue_ns = !node ? 0 : left < fresh ? left : fresh;
    metric_add(thread, node, METRIC_QUEUE_NS, charged);
    return charged;
}

static void sched_thread_started(struct thread *thread)
{
    metrics_of(thread)->usage = (struct usage){0};
}

static void sched_release(struct thread_metrics *metrics)
{
    descriptor_close(&metrics->usage.schedstat);
}

static uint64_t faults_gap(struct thread *thread, struct live_node *node, uint64_t wait_ns)
{
    (void)wait_ns;
    if (!(metrics_recorded & WITH_SCHED))
        charge_counts(thread, node);
    return 0;
}

/* Many faults are shorter than a gap, so they are also looked for at each call and return. */
static bool faults_left(struct thread *thread, struct live_node *node, bool just_charged)
{
    if (!just_charged)
        charge_counts(thread, node);
    return !just_charged;
}

const struct metric_source sched_source = {.needs_timed_calls = true,
                                           .declare = declare_sched,
                                           .thread_started = sched_thread_started,
                                           .release = sched_release,
                                           .gap = sched_gap};

const struct metric_source faults_source = {
    .needs_timed_calls = true, .declare = declare_faults, .gap = faults_gap, .left = faults_left};
