/*
 * Every option of `treeprof run`, and every word of --with. Parsing, messages, --help, the man page
 * and completion all follow from these rows.
 */
#ifndef INTERNAL_OPTION_TABLES_H
#define INTERNAL_OPTION_TABLES_H

// clang-format off

/*
 * X(type, member of struct options, reader in shim/os/options/options.c, variable,
 *   other members of struct run_option)
 * Rows are read in order, so a reader may look at the members above its own.
 */
#define RUN_OPTION_TABLE(X)                                                                        \
    X(const char *, output, read_template, "TREEPROF_OUTPUT",                                      \
      .flag = "output", .letter = 'o', .argument = "TEMPLATE", .fallback = "%e.%p.treeprof",       \
      .help = "The profile's name; missing folders are created")                                   \
    X(uint32_t, mode, read_keyword, "TREEPROF_MODE",                                               \
      .flag = "mode", .keywords = mode_words, .fallback = "exact",                                 \
      .help = "Count and time every call; only count; or stop hooking hot tiny functions")         \
    X(const char *, keep, read_text, "TREEPROF_KEEP",                                              \
      .flag = "keep", .argument = "RE", .separator = OPTION_LIST_SEPARATOR,                        \
      .help = "Adaptive mode never retires functions that match; may be repeated")                 \
    X(uint32_t, sample, read_keyword, "TREEPROF_SAMPLE",                                           \
      .flag = "sample", .keywords = sample_words, .fallback = "none",                              \
      .help = "Sample stacks, which needs no recompiling")                                         \
    X(uint64_t, interval, read_interval, "TREEPROF_INTERVAL",                                      \
      .flag = "interval", .argument = "DURATION",                                                  \
      .fallback = "1ms", .least = "10us", .most = "3600s",                                         \
      .help = "Time between samples. For alloc, a number: every Nth allocation, or each if unset") \
    X(uint32_t, with, read_with, "TREEPROF_WITH",                                                  \
      .flag = "with", .argument = "LIST", .separator = ',',                                        \
      .help = "Extra metrics, with commas:")                                                       \
    X(uint64_t, heap_interval, read_size, "TREEPROF_HEAP_INTERVAL",                                \
      .flag = "heap-interval", .argument = "SIZE", .least = "1K", .most = "1G",                    \
      .help = "For --with heap: sample once in so many bytes, such as 512K, to cost less")         \
    X(bool, timeline, read_switch, "TREEPROF_TIMELINE",                                            \
      .flag = "timeline", .help = "Also keep single calls in time order")                          \
    X(uint64_t, max_events, read_number, "TREEPROF_MAX_EVENTS",                                    \
      .flag = "max-events", .argument = "N",                                                       \
      .fallback = "1000000", .least = "1", .most = "1000000000",                                   \
      .help = "Timeline events kept per process")                                                  \
    X(uint64_t, min_duration_ns, read_duration, "TREEPROF_MIN_DURATION",                           \
      .flag = "min-duration", .argument = "DURATION",                                              \
      .fallback = "0", .least = "0", .most = "86400s",                                             \
      .help = "Shortest call kept in the timeline")                                                \
    X(const char *, trace, read_text, "TREEPROF_TRACE",                                            \
      .flag = "trace", .argument = "NAME", .separator = OPTION_LIST_SEPARATOR,                     \
      .help = "Each call of this function or span is one trace; may be repeated")                  \
    X(uint64_t, slowest, read_number, "TREEPROF_SLOWEST",                                          \
      .flag = "slowest", .argument = "N", .least = "1", .most = "1000000",                         \
      .help = "Keep only the N slowest traces")                                                    \
    X(bool, itt, read_switch, "TREEPROF_ITT",                                                      \
      .flag = "itt", .help = "Forward spans to Intel VTune")                                       \
    X(bool, itt_functions, read_switch, "TREEPROF_ITT_FUNCTIONS",                                  \
      .flag = "itt-functions", .help = "Forward instrumented functions too")                       \
    X(bool, paused, read_switch, "TREEPROF_PAUSED",                                                \
      .flag = "paused", .help = "Record nothing until treeprof_start() or treeprof ctl PID start") \
    X(const char *, meta, read_pairs, "TREEPROF_META",                                             \
      .flag = "meta", .argument = "KEY=VALUE", .separator = OPTION_LIST_SEPARATOR,                 \
      .help = "Store this with the profile; may be repeated")                                      \
    X(uint64_t, max_depth, read_number, "TREEPROF_MAX_DEPTH",                                      \
      .flag = "max-depth", .argument = "N", .fallback = "1024", .least = "1", .most = "1000000",   \
      .help = "Deepest call path kept")                                                            \
    X(uint64_t, max_memory, read_size, "TREEPROF_MAX_MEMORY",                                      \
      .flag = "max-memory", .argument = "SIZE", .fallback = "1G", .least = "256K", .most = "32G",  \
      .help = "Size of the tree per process")                                                      \
    X(bool, quiet, read_switch, "TREEPROF_QUIET",                                                  \
      .flag = "quiet", .letter = 'q', .help = "Print only warnings")                               \
    X(uint32_t, clock, read_keyword, "TREEPROF_CLOCK",                                             \
      .keywords = clock_words, .fallback = "auto",                                                 \
      .help = "Read the processor's counter where it is steady, or always call clock_gettime")

/*
 * X(NAME, word, other members of struct with_word)
 * A row gives the flag WITH_NAME. The shim must define `struct metric_source word_source`.
 * Sources are asked in this order to account for a wait.
 */
#define WITH_TABLE(X)                                                                              \
    X(SCHED, sched, .help = "Run-queue and system time, and switches")                             \
    X(FAULTS, faults, .help = "Minor and major page faults")                                       \
    X(LOCKS, locks, .library = "libtreeprof-locks.so", .help = "Waits for locks and conditions")   \
    X(IO, io, .library = "libtreeprof-io.so", .needs_no_hooks = true,                              \
      .help = "File, socket, poll and sleep calls")                                                \
    X(MPI, mpi, .library = "libtreeprof-mpi.so", .needs_no_hooks = true,                           \
      .help = "MPI calls, with their time and bytes")                                              \
    X(OPENMP, openmp, .library = "libtreeprof-openmp.so", .needs_no_hooks = true,                  \
      .help = "OpenMP regions, tasks and barriers")                                                \
    X(ALLOC, alloc, .library = "libtreeprof-alloc.so", .help = "Allocations and their bytes")      \
    X(HEAP, heap, .library = "libtreeprof-heap.so",                                                \
      .help = "Live, peak, leaked and temporary blocks; includes alloc")                           \
    X(LATENCY, latency, .help = "Percentiles of call durations")                                   \
    X(PERF, perf, .suffix = "[:EVENT+...]", .help = "Counts of perf events")

// clang-format on

#endif
