/* `sched` and `faults`: what the kernel counts for every thread. */
#include "shim/features/metrics/metrics.h"
#include "shim/os/task.h"

#include <sys/resource.h>

static struct live_string *count_names[USAGE_COUNTS], *queue_name;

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

void usage_declare(void)
{
    queue_name = NULL;
    if (metrics_recorded & WITH_SCHED) {
        uint64_t queue_ns;
        if (read_queue(NULL, &queue_ns))
            queue_name = metric_declare("queue_ns");
        else
            metric_warn("run-queue time is left out: /proc/thread-self/schedstat gives no figures",
                        NULL, NULL);
        count_names[SWITCHES_VOLUNTARY] = metric_declare("switches_voluntary");
        count_names[SWITCHES_INVOLUNTARY] = metric_declare("switches_involuntary");
    }
    if (metrics_recorded & WITH_FAULTS) {
        count_names[FAULTS_MINOR] = metric_declare("faults_minor");
        count_names[FAULTS_MAJOR] = metric_declare("faults_major");
    }
}

void usage_charge(struct thread *thread, struct live_node *node)
{
    struct usage *usage = &((struct thread_metrics *)thread->metrics)->usage;
    struct rusage now = {0};
    if (SYS(SYS_getrusage, RUSAGE_THREAD, &now) != 0) {
        tree_drop(thread->track->tree, LIVE_DROPPED_METRICS, 1);
        return;
    }
    const long counts[USAGE_COUNTS] = {now.ru_nvcsw, now.ru_nivcsw, now.ru_minflt, now.ru_majflt};
    for (size_t i = 0; i < USAGE_COUNTS; i++) {
        metric_add(thread, node, count_names[i],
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
        tree_drop(thread->track->tree, LIVE_DROPPED_METRICS, 1);
    return knew && usage->knows_queue ? usage->queue_ns - before : 0;
}

uint64_t usage_charge_queue(struct thread *thread, struct live_node *node, uint64_t wait_ns)
{
    if (!queue_name)
        return 0;
    struct usage *usage = &((struct thread_metrics *)thread->metrics)->usage;
    uint64_t fresh = recorded_part(thread, new_queue_ns(thread, usage));
    uint64_t known = fresh + usage->early_queue_ns;
    uint64_t charged = known < wait_ns ? known : wait_ns;
    /* A thread that is preempted while it takes these readings sees that wait in its next gap. */
    uint64_t left = known - charged;
    usage->early_queue_ns = !node ? 0 : left < fresh ? left : fresh;
    metric_add(thread, node, queue_name, charged);
    return charged;
}

void usage_close(struct usage *usage)
{
    descriptor_close(&usage->schedstat);
}
