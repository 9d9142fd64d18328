/* A summary is gathered first, and then printed with as many rows as its lines allow. */
#ifndef REPORT_OUTPUT_TEXT_SUMMARY_PARTS_H
#define REPORT_OUTPUT_TEXT_SUMMARY_PARTS_H

#include "report/model/inverted.h"
#include "report/output/text/view.h"

struct entry {
    struct figure share, value, calls, via;
    char *name, *location; /* The location may be NULL. */
    const char *colour;
    uint32_t depth;
    uint32_t rank; /* From 0. The highest is the first to go. */
    uint32_t symbol;
    uint32_t node; /* In the summary's tree, if the row is one path; else NO_NODE. */
};

/* A sentence, and a table that may be empty. */
struct listing {
    char *title; /* NULL if there is no such listing. */
    const char *value_title, *name_title;
    ARRAY(struct entry) entries;
    uint32_t shown;
};

enum listing_id {
    LISTING_FUNCTIONS,
    LISTING_PATHS,
    LISTING_WAITS,
    LISTINGS
};

struct summary {
    struct view *view;    /* Its profile still has its threads. */
    struct thread *tree;  /* Of all threads. */
    struct metric metric; /* CPU time, unless there is none or the user chose another. */
    bool lacks_hooks;     /* Their cost has been taken out of the tree's self times. */
    uint64_t busy_ns;     /* The wall time of the threads that were not idle. */
    uint8_t *plumbing;    /* What summary_is_plumbing has found out. */
    struct listing listings[LISTINGS];
    string_list heading, findings, notes;
    double advice_weight;
    char *purpose, *command;
};

/* Adds a sentence. It should fit in a line or two. */
void summary_say(struct summary *summary, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/*
 * Proposes `treeprof report OPTIONS` as the next command, to be shown as "To PURPOSE:". The
 * greatest weight wins: give the share of the time that it is about, from 0 to 1, or
 * WEIGHT_ASKED_FOR if that is more and the user recorded something for this view alone.
 */
void summary_suggest(struct summary *summary, double weight, const char *purpose,
                     const char *options);
/* The same for another `treeprof run`, with these options. */
void summary_suggest_run(struct summary *summary, double weight, const char *purpose,
                         const char *options);
#define WEIGHT_HOTTEST 0.1
#define WEIGHT_ASKED_FOR 0.3

/* A time as a share of what the busy threads took. */
double summary_share(const struct summary *summary, uint64_t ns);
/* A function's name, cut to fit in a sentence. Free it. */
char *summary_name(const struct summary *summary, uint32_t symbol);
bool symbol_is_of_runtime(const struct profile *profile, uint32_t index); /* Of C or C++. */
/* Whether it is that, or only passes a wait on. */
bool summary_is_plumbing(const struct summary *summary, uint32_t symbol);
/* The nearest node at or above this one that is no plumbing, if there is one. */
uint32_t summary_own_node(const struct summary *summary, const struct thread *tree, uint32_t node);
/* The name of that, for a node of the summary's tree or NO_NODE. Free it. */
char *summary_caller(const struct summary *summary, uint32_t node);
/* Adds an entry that names a node of an inverted tree, with its callees there and main callers. */
struct entry *summary_add_callers(struct summary *summary, struct listing *listing,
                                  const struct inverted *inverted, uint32_t node, uint64_t whole);

/* The parts: see the table in summary.c. */
void summarise_waits(struct summary *summary, const bool *idle, uint64_t *busy_waits);
void summarise_functions(struct summary *summary);
void summarise_paths(struct summary *summary);
void summarise_ranks(struct summary *summary);
void summarise_mpi(struct summary *summary);
void summarise_openmp(struct summary *summary);
void summarise_locks(struct summary *summary);
void summarise_io(struct summary *summary);
void summarise_heap(struct summary *summary);
void summarise_traces(struct summary *summary);
void summarise_counts(struct summary *summary);
void summarise_trust(struct summary *summary);

#endif
