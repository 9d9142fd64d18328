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
    bool is_annotated; /* Or traced, or holding a span: never left out. */
    bool is_root, is_hot;
    enum fate fate;
};

struct suggestion {
    ARRAY(struct candidate) functions; /* Most calls first. */
    text_list files, patterns;
    uint64_t net_ns; /* All CPU time, less the hooks' cost. */
    uint64_t calls_before, calls_after;
    bool is_lower_bound; /* Adaptive mode had stopped counting some functions. */
};

/* Takes over `system_headers`, and keeps those that hold no annotated function. */
struct suggestion suggestion_make(const struct profile *profile, text_list system_headers);
/* The first step of that: fills in the functions, all kept, and their sums. */
void suggestion_tally(struct suggestion *suggestion, const struct profile *profile);
void suggestion_free(struct suggestion *suggestion);

#endif
