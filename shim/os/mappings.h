#ifndef SHIM_OS_MAPPINGS_H
#define SHIM_OS_MAPPINGS_H

#include "shim/os/text.h"

/*
 * Adds the absolute path of the file that is mapped at an address. The loader's own name for it may
 * be relative to a folder that the program has left, so that is only the fallback.
 */
void mapped_path(struct builder *path, uintptr_t address);

#endif
