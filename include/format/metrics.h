/*
 * The metrics that the shim records besides times and calls. Files store them by name, so rows may
 * be added anywhere. A name that is not here, such as a perf event's, is a count.
 */
#ifndef FORMAT_METRICS_H
#define FORMAT_METRICS_H

#include <stdbool.h>

enum unit {
    UNIT_COUNT,
    UNIT_NANOSECONDS,
    UNIT_BYTES
};

struct metric_info {
    const char *name;
    enum unit unit;
    /* Set for the parts of wait time, which never overlap: words for a heading and for a column. */
    const char *wait_part, *wait_column;
    unsigned percentile; /* Set if it is read off a latency histogram, and not stored. */
    bool is_sampled_cpu; /* A part of CPU time that the kernel estimates at its ticks. */
    bool of_heap;        /* An estimate where --heap-interval samples the blocks. */
    bool is_level;       /* What is held at one moment. It does not add up over time. */
    bool always_on;      /* A process that does not list it had none. */
};

/* X(id, name, unit, other members of struct metric_info) */
#define METRIC_TABLE(X)                                                                           \
    X(QUEUE_NS, "queue_ns", UNIT_NANOSECONDS, .wait_part = "run queue", .wait_column = "queue")   \
    X(SWITCHES_VOLUNTARY, "switches_voluntary", UNIT_COUNT)                                       \
    X(SWITCHES_INVOLUNTARY, "switches_involuntary", UNIT_COUNT)                                   \
    X(SYSTEM_NS, "system_ns", UNIT_NANOSECONDS, .is_sampled_cpu = true)                           \
    X(FAULTS_MINOR, "faults_minor", UNIT_COUNT)                                                   \
    X(FAULTS_MAJOR, "faults_major", UNIT_COUNT)                                                   \
    X(LOCK_WAIT_NS, "lock_wait_ns", UNIT_NANOSECONDS, .wait_part = "lock", .wait_column = "lock") \
    X(LOCK_CONTENTIONS, "lock_contentions", UNIT_COUNT)                                           \
    X(COND_WAIT_NS, "cond_wait_ns", UNIT_NANOSECONDS, .wait_part = "condition",                   \
      .wait_column = "cond")                                                                      \
    X(IO_WAIT_NS, "io_wait_ns", UNIT_NANOSECONDS, .wait_part = "I/O", .wait_column = "io")        \
    X(POLL_WAIT_NS, "poll_wait_ns", UNIT_NANOSECONDS, .wait_part = "polling",                     \
      .wait_column = "poll")                                                                      \
    X(SLEEP_NS, "sleep_ns", UNIT_NANOSECONDS, .wait_part = "sleep", .wait_column = "sleep")       \
    X(IO_READ_BYTES, "io_read_bytes", UNIT_BYTES)                                                 \
    X(IO_WRITE_BYTES, "io_write_bytes", UNIT_BYTES)                                               \
    X(BARRIER_NS, "barrier_ns", UNIT_NANOSECONDS)                                                 \
    X(MPI_NS, "mpi_ns", UNIT_NANOSECONDS)                                                         \
    X(MPI_BYTES, "mpi_bytes", UNIT_BYTES)                                                         \
    X(ALLOC_COUNT, "alloc_count", UNIT_COUNT, .of_heap = true)                                    \
    X(ALLOC_BYTES, "alloc_bytes", UNIT_BYTES, .of_heap = true)                                    \
    X(LIVE_BYTES, "live_bytes", UNIT_BYTES, .of_heap = true, .is_level = true)                    \
    X(LIVE_COUNT, "live_count", UNIT_COUNT, .of_heap = true, .is_level = true)                    \
    X(PEAK_BYTES, "peak_bytes", UNIT_BYTES, .of_heap = true, .is_level = true)                    \
    X(RUNTIME_BYTES, "runtime_bytes", UNIT_BYTES, .of_heap = true, .is_level = true)              \
    X(TEMPORARY_COUNT, "temporary_count", UNIT_COUNT, .of_heap = true)                            \
    X(P50_NS, "p50_ns", UNIT_NANOSECONDS, .percentile = 50)                                       \
    X(P95_NS, "p95_ns", UNIT_NANOSECONDS, .percentile = 95)                                       \
    X(P99_NS, "p99_ns", UNIT_NANOSECONDS, .percentile = 99)                                       \
    X(SUSPENDED_NS, "suspended_ns", UNIT_NANOSECONDS, .always_on = true)

#define METRIC_ID(id, ...) METRIC_##id,
enum metric_id {
    METRIC_NONE,
    METRIC_TABLE(METRIC_ID) METRIC_IDS
};

#define METRIC_INFO(id, text, ...) {.name = text, __VA_ARGS__},
static const struct metric_info metric_table[METRIC_IDS] = {{.name = ""},
                                                            METRIC_TABLE(METRIC_INFO)};

#endif
