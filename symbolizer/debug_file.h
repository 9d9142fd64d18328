/* Finding the files that hold a stripped module's symbols and DWARF. */
#ifndef SYMBOLIZER_DEBUG_FILE_H
#define SYMBOLIZER_DEBUG_FILE_H

#include <libelf.h>
#include <stdint.h>

/* In the debug folders, then from debuginfod if the user asked for that. NULL if there is none. */
Elf *debug_file_by_build_id(const uint8_t *build_id, size_t length);

/* A file of any name with this build ID, directly in a folder of TREEPROF_DEBUG_PATH; or NULL. */
Elf *debug_file_copy_of(const uint8_t *build_id, size_t length);

/*
 * The file that the module's .gnu_debuglink names, if it belongs to this build. Its path is for the
 * caller to free.
 */
Elf *debug_file_by_link(Elf *module, const char *module_path, char **path);

#endif
