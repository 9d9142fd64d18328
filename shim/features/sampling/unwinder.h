/* libunwind, loaded privately. It only ever reads unwind data: the shim walks the stacks. */
#ifndef SHIM_FEATURES_SAMPLING_UNWINDER_H
#define SHIM_FEATURES_SAMPLING_UNWINDER_H

#include "shim/features/sampling/rule.h"

/* Uses libc. NULL, or why stacks can't be unwound. */
const char *unwinder_load(void);
/* In a forked child, before any other thread exists. */
void unwinder_forked(void);

/*
 * Fills in the rule, whose module is set; it stays RULE_NONE for code without unwind data. False if
 * libunwind is not loaded, or is busy. Safe in a signal handler.
 */
bool unwinder_describe(uintptr_t pc, struct peeker *peeker, struct rule *rule);

#endif
