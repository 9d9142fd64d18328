/*
 * The x86-64 code that a retired function calls in place of the entry hook, to be counted.
 *
 * Only one byte of a call can be changed safely while other threads run it. Changing the top byte
 * of its displacement moves its target by a multiple of 16 MiB, so a stub is put at such a distance
 * from each PLT entry, or GOT slot, that leads to the hook.
 */
#ifndef SHIM_CORE_ADAPTIVE_STUB_H
#define SHIM_CORE_ADAPTIVE_STUB_H

#include "shim/core/adaptive/code.h"

enum {
    STUB_STEP_BITS = 24
};

/* Where the stub for a call's target is, or the pointer to it for a slot. 0 if there is no room. */
uintptr_t stub_for(const struct code *code, uintptr_t target, bool is_slot);
/* Whether the address is in a stub, which has no unwind data and never moves the stack pointer. */
bool stub_holds(uintptr_t address);

#endif
