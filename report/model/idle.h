/* Threads that did next to nothing but wait for work, and would hide the others in any sum. */
#ifndef REPORT_MODEL_IDLE_H
#define REPORT_MODEL_IDLE_H

#include "report/model/model.h"

/* For each thread of each process in turn, whether it was idle. Never all of them. Free it. */
bool *threads_find_idle(const struct profile *profile);

enum idle_use {
    IDLE_ROOTS, /* Where idle threads start. */
    IDLE_PLACES /* Where they wait. */
};

/* For each symbol of a merged tree, whether it is so for idle threads alone. Free it. */
bool *symbols_find_idle(const struct profile *profile, enum idle_use use);

#endif
