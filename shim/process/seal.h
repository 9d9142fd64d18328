/* Having `treeprof seal` put names into a profile. */
#ifndef SHIM_PROCESS_SEAL_H
#define SHIM_PROCESS_SEAL_H

#include <stdbool.h>

/* Waits for the command. If it fails, the file stays as it was. */
bool seal_file(const char *path);

#endif
