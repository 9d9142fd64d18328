/* What `treeprof run` tells the shim through the environment. Freestanding. */
#ifndef INTERNAL_RUN_H
#define INTERNAL_RUN_H

#include "format/file.h"

#include <stddef.h>

/* ID:FOLDER. The run's ID in hex digits, and the absolute path of the folder that it started in. */
#define RUN_VARIABLE "TREEPROF_RUN"

/* The folder in a value of RUN_VARIABLE. NULL if the value is NULL or malformed. */
static inline const char *run_folder(const char *value)
{
    for (int i = 0; value && i < FILE_RUN_LENGTH; i++, value++)
        if ((*value < '0' || *value > '9') && (*value < 'a' || *value > 'f'))
            return NULL;
    return value && value[0] == ':' && value[1] == '/' ? value + 1 : NULL;
}

#endif
