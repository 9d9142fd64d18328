/* Turns a module's unwind data into rules. */
#ifndef SHIM_CORE_UNWIND_UNWINDER_H
#define SHIM_CORE_UNWIND_UNWINDER_H

#include "shim/core/unwind/rule.h"

/*
 * Fills in the rule, or leaves it as it is for code without usable unwind data. It takes no lock
 * and never faults, so it is safe in a signal handler and while the module is being unloaded.
 */
void unwinder_describe(uintptr_t pc, struct peeker *peeker, struct rule *rule);

#endif
