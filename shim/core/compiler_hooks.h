/* The two functions that instrumented code calls. They are defined in shim/entry/hooks.c. */
#ifndef SHIM_CORE_COMPILER_HOOKS_H
#define SHIM_CORE_COMPILER_HOOKS_H

#include "shim/os/system.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler's names. */
EXPORT void __cyg_profile_func_enter(void *function, void *call_site);
EXPORT void __cyg_profile_func_exit(void *function, void *call_site);
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
