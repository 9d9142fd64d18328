/* Memory outside the profile file. Lock-free, zeroed, and never freed. */
#ifndef SHIM_OS_PRIVATE_H
#define SHIM_OS_PRIVATE_H

#include <stddef.h>

void *private_allocate(size_t size);
/* Frees the pages but leaves them mapped: a hook that a signal interrupted may still use them. */
void private_retire(void *memory, size_t size);

#endif
