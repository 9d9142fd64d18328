/* Chooses which functions gcc should leave uninstrumented, from a profile. */
#ifndef REPORT_ANALYSIS_SUGGEST_SUGGEST_H
#define REPORT_ANALYSIS_SUGGEST_SUGGEST_H

#include "report/analysis/suggest/gcc_name.h"
#include "report/model/filter.h"

enum fate {
    FATE_KEPT,
    FATE_SYSTEM,   /* Left out with the system's headers. */
    FATE_EXCLUDED, /* Left out on purpose: hot and tiny. */
    FATE_LOST      /* Left out along with another. */
};

struct candidate {
    uint32_t symbol;
    struct gcc_name name;
    const char *file; /* Empty if unknown. */
    uint64_t calls, self_wait_ns;
    uint64_t net_ns; /* The CPU time of its calls, less the hooks' cost. */
    bool is_retired;
    bool is_undercounted; /* `calls` is a lower bound. */
    bool is_protected;    /* `main`, kept by the user, annotated, traced, or holding a span. */
    bool blocks;          /* It or a callee waits for more than a busy machine explains. */
    bool is_root, is_hot;
    enum fate fate;
};

struct suggestion {
    ARRAY(struct candidate) functions; /* Most calls first. */
    text_list files;
    text_list names; /* Patterns for gcc, or entries for the plugin: see gcc_name.h. */
    uint64_t net_ns; /* All CPU time, less the hooks' cost. */
    uint64_t calls_before, calls_after;
    bool is_lower_bound; /* Some functions are undercounted. */
    bool has_main;
};

struct suggest_request {
    bool has_plugin;
    text_list system_headers; /* Those that hold no protected function are left out. */
    const bool *is_kept;      /* For each symbol. */
};

struct suggestion suggestion_make(const struct profile *profile,
                                  const struct suggest_request *request);
/* The first step of that: fills in the functions, all kept, and their sums. */
void suggestion_tally(struct suggestion *suggestion, const struct profile *profile,
                      const bool *is_kept);
void suggestion_free(struct suggestion *suggestion);

#endif
