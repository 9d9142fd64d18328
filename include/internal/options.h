/*
 * The TREEPROF_* variables and the output template, as the shim and `treeprof run` both read them.
 * Freestanding: no libc, allocation or floating point. An environment may be NULL.
 */
#ifndef INTERNAL_OPTIONS_H
#define INTERNAL_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These two have the numbers of profile_mode and sample_kind, which files store. */
enum option_mode {
    OPTION_MODE_EXACT,
    OPTION_MODE_COUNT,
    OPTION_MODE_ADAPTIVE
};
enum option_sample {
    OPTION_SAMPLE_NONE,
    OPTION_SAMPLE_CPU,
    OPTION_SAMPLE_WALL,
    OPTION_SAMPLE_ALLOC,
    OPTION_SAMPLE_CUSTOM
};

enum option_with {
    WITH_SCHED = 1,
    WITH_FAULTS = 2,
    WITH_LOCKS = 4,
    WITH_ALLOC = 8,
    WITH_LATENCY = 16,
    WITH_PERF = 32
};

#define OPTION_DEFAULT_OUTPUT "%e.%p.treeprof"
#define OPTION_MAX_PERF_EVENTS 8
#define OPTION_LIST_SEPARATOR ';'

struct option_perf_event {
    char name[32]; /* In lower case, as `perf list` otherwise spells it. */
    uint32_t type; /* With config: as in perf_event_attr. */
    uint64_t config;
};

/* The texts point into the environment: copy what must outlive a change to it. */
struct options {
    const char *output;       /* A valid template; never NULL. */
    const char *meta, *trace; /* Lists for options_next, or NULL. Each meta item is KEY=VALUE. */
    uint32_t mode, sample, with;
    uint32_t perf_event_count; /* Above 0 exactly when `with` has WITH_PERF. */
    struct option_perf_event perf_events[OPTION_MAX_PERF_EVENTS];
    bool timeline, itt, paused, quiet;
    bool itt_functions; /* Implies `itt`. */
    uint64_t interval;  /* Nanoseconds; for OPTION_SAMPLE_ALLOC, allocations. */
    uint64_t max_events, min_duration_ns;
    uint64_t slowest; /* 0 keeps every trace. */
    uint64_t max_depth, max_memory;
};

/* `expected` completes the sentence "expected ...". */
typedef void options_complaint(void *context, const char *variable, const char *value,
                               const char *expected);

/* Sets every field. An empty variable counts as unset; a bad one keeps its default. */
void options_read(struct options *options, char *const *environment, options_complaint *complain,
                  void *context);

/*
 * Copies a list's next item, without surrounding spaces and cut to fit, and advances the list;
 * false at its end. Items are separated by `;`. Inside one, `\;` is `;` and `\\` is `\`.
 */
bool options_next(const char **list, char *item, size_t size);

/* The variable's value, or NULL. */
const char *options_lookup(char *const *environment, const char *name);

/* The rank that MPICH, Open MPI, PMIx or Slurm gave this process; -1 for none. */
int32_t options_rank(char *const *environment);

struct template_facts {
    const char *program; /* Its folder is left out. */
    uint32_t pid;
    const char *host;
    uint64_t start_unix_seconds;
    char *const *environment;
};

/* Whether every % begins a known field. `run` has replaced %g and %b before this sees them. */
bool template_is_valid(const char *template);

/* False if the template is not valid, or the result is empty or does not fit. */
bool template_expand(char *out, size_t size, const char *template,
                     const struct template_facts *facts);

#endif
