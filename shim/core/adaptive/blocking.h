/* Finds the functions that may stall before they first do. */
#ifndef SHIM_CORE_ADAPTIVE_BLOCKING_H
#define SHIM_CORE_ADAPTIVE_BLOCKING_H

#include <stdbool.h>
#include <stdint.h>

/* Whether its machine code calls a library function that sleeps or waits. False on aarch64. */
bool blocking_is_called_by(uintptr_t function);

#endif
