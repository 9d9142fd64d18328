#include "shim/process/seal.h"

#include "shim/os/command.h"

#include <errno.h>
#include <stddef.h>

long seal_file(const char *path)
{
    if (command_is_unsafe())
        return -EPERM;
    return command_run((const char *[]){"treeprof", "seal", "--quiet", "--", path, NULL});
}
