/* treeprof_visit: the calling thread's tree, with names. */
#ifndef SHIM_ENTRY_VISIT_H
#define SHIM_ENTRY_VISIT_H

#include "treeprof.h"

int reader_visit(treeprof_visit_callback *callback, void *context);

#endif
