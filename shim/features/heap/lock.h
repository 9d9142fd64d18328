/*
 * One lock for all figures of the heap. That keeps the peak exact between threads, and costs a
 * single thread less than the atomic sums that would replace it. It is taken even where libc sees
 * only one thread: a library from dlmopen starts threads with a libc of its own.
 */
#ifndef SHIM_FEATURES_HEAP_LOCK_H
#define SHIM_FEATURES_HEAP_LOCK_H

#include <stdbool.h>

void heap_lock_start(void);
/* False in a signal handler whose thread holds it, or once its holder is taken to be gone. */
bool heap_lock(void);
void heap_unlock(void);

#endif
