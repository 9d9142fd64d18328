/* PLT stubs, under the names of the functions that they lead to. */
#ifndef SYMBOLIZER_PLT_H
#define SYMBOLIZER_PLT_H

#include "symbolizer/symbol_table.h"

/* Fills an empty table. `functions` names the targets of the module's own ifuncs. */
void plt_load(struct symbol_table *stubs, Elf *module, const struct symbol_table *functions);

#endif
