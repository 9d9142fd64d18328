/* `perf`: one group of perf events per thread, so that one read gives them all. */
#include "shim/features/metrics/metrics.h"
#include "shim/file/notes.h"
#include "shim/os/clock.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"
#include "shim/os/text.h"

#include <errno.h>
#include <linux/perf_event.h>

enum {
    RETRY_NS = 1000000
};

struct group_reading {
    uint64_t count, enabled_ns, running_ns;
    uint64_t values[OPTION_MAX_PERF_EVENTS];
};

/* The requested events that this machine can count. */
static const struct option_perf_event *events[OPTION_MAX_PERF_EVENTS];
static struct live_string *names[OPTION_MAX_PERF_EVENTS];
static uint32_t event_count;
static bool warned_unopened, warned_shared;

/* These happen only in kernel mode, so excluding it would count none. */
static bool happens_in_kernel(const struct option_perf_event *event)
{
    return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                 event->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

static long open_event(const struct option_perf_event *event, long leader)
{
    struct perf_event_attr attributes = {
        .type = event->type,
        .size = PERF_ATTR_SIZE_VER0,
        .config = event->config,
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        /* A member that joins a running group may not count until the next context switch. */
        .disabled = leader < 0,
        .exclude_kernel = !happens_in_kernel(event),
        .exclude_hv = 1};
    return SYS(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

static const char *describe_refusal(long error)
{
    switch (-error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return "this machine has no such counter";
    case EACCES:
    case EPERM:
        return "forbidden by kernel.perf_event_paranoid or a container";
    case EINVAL:
        return "not valid here, or too many events at once";
    default:
        return describe_error(error);
    }
}

static bool declare(void)
{
    char text[640];
    struct builder refused = builder_on(text, sizeof text);
    long fds[OPTION_MAX_PERF_EVENTS] = {0};
    event_count = 0;
    for (uint32_t i = 0; i < settings.options.perf_event_count; i++) {
        const struct option_perf_event *event = &settings.options.perf_events[i];
        long fd = open_event(event, event_count ? fds[0] : -1);
        if (fd >= 0) {
            fds[event_count] = fd;
            events[event_count] = event;
            names[event_count++] = metric_declare_named(event->name);
            continue;
        }
        BUILDER_ADD_ALL(&refused, refused.length ? ", " : "", event->name, " (",
                        describe_refusal(fd), ")");
    }
    for (uint32_t i = 0; i < event_count; i++)
        SYS(SYS_close, fds[i]);
    if (refused.length)
        metric_warn("unavailable perf events are left out: ", text, NULL);
    return event_count > 0;
}

static void warn_once(bool *warned, const char *what, const char *cause)
{
    if (!__atomic_exchange_n(warned, true, __ATOMIC_RELAXED))
        warn(what, cause, NULL);
}

/* 0, or a negative errno. */
static long open_group(struct counters *counters)
{
    for (uint32_t i = 0; i < event_count; i++) {
        long fd = open_event(events[i], i ? counters->events[0].fd : -1);
        if (fd < 0)
            return fd;
        bool kept = descriptor_keep(&counters->events[i], (int)fd, true);
        SYS(SYS_close, fd);
        if (!kept)
            return -EMFILE;
        counters->counts[i] = 0;
    }
    return SYS(SYS_ioctl, counters->events[0].fd, PERF_EVENT_IOC_ENABLE, 0);
}

static void counters_close(struct thread_metrics *metrics)
{
    metrics->counters.open = false;
    metrics->counters.retry_at = 0;
    for (size_t i = 0; i < OPTION_MAX_PERF_EVENTS; i++)
        descriptor_close(&metrics->counters.events[i]);
}

static void counters_open(struct thread *thread)
{
    struct counters *counters = &metrics_of(thread)->counters;
    counters->retry_at = 0;
    long result = open_group(counters);
    counters->open = result == 0;
    if (counters->open)
        return;
    counters_close(thread->metrics);
    counters->retry_at = clock_ticks() + ns_to_ticks(RETRY_NS);
    tree_drop(thread->track->tree, LIVE_DROPPED_UNREAD_METRICS, 1);
    warn_once(&warned_unopened, "some threads' perf events are not counted: ",
              result == -EMFILE ? "no descriptor is to spare; raise `ulimit -n`"
                                : describe_refusal(result));
}

static bool read_group(struct counters *counters, struct group_reading *reading)
{
    return descriptor_is_ours(&counters->events[0]) &&
           SYS(SYS_read, counters->events[0].fd, reading, sizeof *reading) > 0 &&
           reading->count == event_count;
}

static void counters_charge(struct thread *thread, struct live_node *node)
{
    struct counters *counters = &metrics_of(thread)->counters;
    if (!counters->open) {
        if (counters->retry_at && clock_ticks() > counters->retry_at)
            counters_open(thread);
        return;
    }
    struct group_reading reading = {0};
    if (!read_group(counters, &reading)) {
        tree_drop(thread->track->tree, LIVE_DROPPED_UNREAD_METRICS, 1);
        if (!counters->events[0].fd)
            note_add(LIVE_NOTE_WARNING,
                     "the program closed the descriptors of treeprof's perf events, so their "
                     "counts since the reading before are missing",
                     NULL);
        counters_close(thread->metrics);
        counters_open(thread);
        return;
    }
    if (reading.running_ns < reading.enabled_ns - reading.enabled_ns / 100)
        warn_once(&warned_shared, "perf event counts are too low: ",
                  "the counters had to take turns; ask for fewer events");
    for (uint32_t i = 0; i < event_count; i++) {
        uint64_t count = recorded_part(thread, reading.values[i] - counters->counts[i]);
        if (count && names[i] && !is_outside(node))
            amount_add(thread, node, LIVE_AMOUNT_METRIC, names[i], 0, count);
        counters->counts[i] = reading.values[i];
    }
}

static uint64_t gap(struct thread *thread, struct live_node *node, uint64_t wait_ns)
{
    (void)wait_ns;
    counters_charge(thread, node);
    return 0;
}

static bool left(struct thread *thread, struct live_node *node, bool just_charged)
{
    const struct thread_metrics *metrics = thread->metrics;
    bool due = metrics->counters.open && !(just_charged && metrics->charged_by_gap);
    if (due)
        counters_charge(thread, node);
    return due;
}

const struct metric_source perf_source = {.needs_timed_calls = true,
                                          .declare = declare,
                                          .thread_started = counters_open,
                                          .release = counters_close,
                                          .gap = gap,
                                          .left = left};
