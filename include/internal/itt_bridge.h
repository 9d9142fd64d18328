/* libtreeprof-itt.so: Intel's ittapi, kept out of the shim, which needs libc alone. */
#ifndef INTERNAL_ITT_BRIDGE_H
#define INTERNAL_ITT_BRIDGE_H

#include <stdbool.h>

/* Exported as treeprof_itt_bridge. */
struct itt_bridge {
    bool (*connect)(void); /* False without a collector: then call nothing else. */
    void *(*name)(const char *text);
    void (*begin)(void *name);
    void (*end)(void);
};

#endif
