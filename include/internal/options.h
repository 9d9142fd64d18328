/*
 * The TREEPROF_* variables and the output template, as the shim and `treeprof run` both read them.
 * Freestanding: no libc, allocation or floating point. An environment may be NULL.
 */
#ifndef INTERNAL_OPTIONS_H
#define INTERNAL_OPTIONS_H

#include "format/kinds.h"
#include "internal/option_tables.h"

#include <stdbool.h>
#include <stdint.h>

#define OPTION_MAX_PERF_EVENTS 8
#define OPTION_LIST_SEPARATOR ';'

enum option_clock {
    OPTION_CLOCK_AUTO,
    OPTION_CLOCK_MONOTONIC
};

struct run_option {
    const char *variable;
    const char *flag; /* Without dashes. NULL if only the variable sets it. */
    char letter;
    char separator;              /* Set if the flag may be repeated: joins its values. */
    const char *argument;        /* Its name in --help. NULL for a switch, and with `keywords`. */
    const char *const *keywords; /* Ends in NULL. The value is the keyword's index. */
    /* Written as a user would. With no fallback, an unset option is 0 or NULL. */
    const char *fallback, *least, *most;
    const char *help;
};

struct with_word {
    const char *word;
    const char *suffix;  /* What may follow the word, for messages; or NULL. */
    const char *library; /* The wrappers that it needs preloaded, or NULL. */
    bool needs_no_hooks; /* Its calls alone make a profile. */
    const char *help;
};

#define RUN_OPTION_ROW(type, member, ...) RUN_OPTION_##member,
enum {
    RUN_OPTION_TABLE(RUN_OPTION_ROW) RUN_OPTIONS
};
extern const struct run_option run_options[RUN_OPTIONS];

#define WITH_ROW(name, ...) WITH_ROW_##name,
enum {
    WITH_TABLE(WITH_ROW) WITH_WORDS
};
extern const struct with_word with_words[WITH_WORDS];

#define WITH_FLAG(name, ...) WITH_##name = 1 << WITH_ROW_##name,
enum with_flag {
    WITH_TABLE(WITH_FLAG)
};

struct option_perf_event {
    char name[32]; /* In lower case, as `perf list` otherwise spells it. */
    uint32_t type; /* With config: as in perf_event_attr. */
    uint64_t config;
};

/*
 * One member for each row of RUN_OPTION_TABLE. Durations are nanoseconds. Texts point into the
 * environment, so copy what must outlive a change to it. Read a list with options_next.
 */
struct options {
#define RUN_OPTION_MEMBER(type, member, ...) type member;
    RUN_OPTION_TABLE(RUN_OPTION_MEMBER)
    uint32_t perf_event_count; /* Above 0 exactly when `with` has WITH_PERF. */
    struct option_perf_event perf_events[OPTION_MAX_PERF_EVENTS];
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
