/* Calls that no node counts. Their functions are noted, so that readers mark those counts. */
#ifndef SHIM_CORE_DROPPED_H
#define SHIM_CORE_DROPPED_H

#include "shim/core/thread.h"

/* From any task, in any state. `callee` is the function or site. `thread` may be NULL. */
void dropped_add_call(struct thread *thread, enum live_dropped what, uintptr_t callee);
/* Only notes the function, or the site of a span. */
void dropped_note_callee(uintptr_t callee);
/* For a new profile: takes in what was dropped before it existed. */
void dropped_start(void);

#endif
