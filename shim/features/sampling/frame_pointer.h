/* The kernel tells a blocked thread's stack pointer and pc, but not its frame pointer. */
#ifndef SHIM_FEATURES_SAMPLING_FRAME_POINTER_H
#define SHIM_FEATURES_SAMPLING_FRAME_POINTER_H

#include "shim/core/unwind/peek.h"

/* Finds the frame pointer of a call to `function` from its stack pointer. 0 if that fails. */
uintptr_t frame_pointer_recover(uintptr_t function, uintptr_t sp, struct peeker *peeker);

#endif
