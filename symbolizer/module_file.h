/* Finding the file that a process loaded, which may have been moved, replaced or deleted since. */
#ifndef SYMBOLIZER_MODULE_FILE_H
#define SYMBOLIZER_MODULE_FILE_H

#include "symbolizer/symbolizer.h"

#include <libelf.h>

/*
 * NULL if that build is nowhere to be had. `problem` is for the caller to free: NULL, or what is
 * wrong with the file at the module's path, as words that follow the path.
 */
Elf *module_file_open(const struct module_identity *identity, char **problem);

#endif
