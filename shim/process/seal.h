/* Having `treeprof seal` put names into a profile. */
#ifndef SHIM_PROCESS_SEAL_H
#define SHIM_PROCESS_SEAL_H

/* Returns as command_run does. If it fails, the file stays as it was. */
long seal_file(const char *path);

#endif
