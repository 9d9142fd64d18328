/* --keep: the functions that the user wants never to be retired. */
#ifndef SHIM_CORE_ADAPTIVE_KEEP_H
#define SHIM_CORE_ADAPTIVE_KEEP_H

#include "format/live.h"

#include <stdbool.h>

/* Flags those of the module as FUNCTION_KEPT. False if their names could not be looked up. */
bool keep_named_functions(const struct live_module *module);

#endif
