/*
 * Switching a hook off in the program's code, one byte at a time, so that no thread ever sees half
 * an instruction. What can't be proved to be this function's hook is left alone. Both return a
 * negative errno if code can't be changed at all.
 */
#ifndef SHIM_CORE_ADAPTIVE_PATCH_H
#define SHIM_CORE_ADAPTIVE_PATCH_H

#include <stdbool.h>
#include <stdint.h>

/* `site` is the address that the hook returns to. */
long patch_call(uintptr_t function, uintptr_t site, bool is_exit);
/* Turns the jumps to the exit hook, in the code around `inside`, into returns. */
long patch_exit_jumps(uintptr_t function, uintptr_t inside);

#endif
