/* Adaptive mode: which functions have hooks, and which of those were retired. */
#ifndef REPORT_READ_LIVE_RETIRED_H
#define REPORT_READ_LIVE_RETIRED_H

#include "report/read/live/reading.h"

struct hooked_function {
    uint32_t symbol;
    uint32_t flags; /* The node flags that all its nodes get. */
    bool is_retired;
};

/* Before any tree is read: a sample on one thread may be of a function that another retired. */
void retired_gather(struct reading *reading);
/* The function that a sampled symbol stands for, if exact mode would give that code a node. */
const struct hooked_function *retired_find_hooked(const struct reading *reading, uint32_t symbol,
                                                  bool is_inlined);
/* After all trees, also after a failure: flags the figures that retirement has made inexact. */
void retired_finish(struct reading *reading);

/* A function's inlined copies, and its PLT stub in another module, have its name and place. */
bool symbols_are_one_function(const struct symbol *a, const struct symbol *b);

#endif
