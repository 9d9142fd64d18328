#include "shim/process/seal.h"

#include "shim/os/command.h"

#include <stddef.h>

long seal_file(const char *path)
{
    return command_run((const char *[]){"treeprof", "seal", "--quiet", "--", path, NULL});
}
