/* Closing the frames that the program has left without their exit hooks. */
#ifndef SHIM_CORE_REPAIR_H
#define SHIM_CORE_REPAIR_H

#include "shim/core/frames.h"

void repair_before_call(struct thread *thread, uintptr_t function, struct origin origin);
void repair_before_span(struct thread *thread, uint64_t key, struct origin origin);
/* The frame that this exit belongs to, or NULL. Counts what that will close besides. */
struct frame *repair_find_exiting(struct thread *thread, uintptr_t function, uintptr_t sp);

void repair_note_setjmp(struct track *track, uintptr_t sp);
/* The program goes on in the function whose stack pointer is `sp`. */
void repair_after_longjmp(struct thread *thread, uintptr_t sp);
void repair_after_catch(struct thread *thread, uintptr_t sp);

#endif
