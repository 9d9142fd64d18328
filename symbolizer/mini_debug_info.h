/* .gnu_debugdata: an xz-compressed ELF file with the symbols that stripping took away. */
#ifndef SYMBOLIZER_MINI_DEBUG_INFO_H
#define SYMBOLIZER_MINI_DEBUG_INFO_H

#include "base/string_list.h"

#include <libelf.h>

/* NULL if the module has none, or a damaged one. Its bytes are added to `owner`. */
Elf *mini_debug_info_open(Elf *module, string_list *owner);

#endif
