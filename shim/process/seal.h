/* Having `treeprof seal` put names into a profile. */
#ifndef SHIM_PROCESS_SEAL_H
#define SHIM_PROCESS_SEAL_H

#include <stdbool.h>

/* Tells `treeprof run`, if that started the program, about the new file. */
void seal_register(void);
/* Whether `treeprof run` still waits, and will seal the file. */
bool seal_is_launchers_job(void);
/* Waits for the command. If it fails, the file stays as it was. */
bool seal_file(const char *path);

#endif
