/* What `treeprof run` and the shim tell each other. Freestanding. */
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

/*
 * The path of a list to which each process appends entries: a byte of enum launcher_entry, the ID
 * of the process's run, a text and a NUL. The launcher holds format/writer_lock.h's lock on it.
 */
#define LAUNCHER_VARIABLE "TREEPROF_LAUNCHER"
/* Processes of other users have a second list. The launcher never changes a file that it names. */
#define LAUNCHER_OTHER_USERS_SUFFIX "-others"

enum launcher_entry {
    LAUNCHER_PROFILE = 'p', /* The text is the path of a new profile. */
    LAUNCHER_FAILURE = 'f', /* The text says why a process has none. */
    /* For the others, the text is a program that a process called exec on. */
    LAUNCHER_EXEC = 'x',
    LAUNCHER_EXEC_NO_PRELOAD = 'n', /* Its LD_PRELOAD lacks the shim. */
    LAUNCHER_EXEC_UNLISTED = 'u'    /* It has the shim, but not this list. */
};

/*
 * An earlier profile that a run replaces keeps a second name, PATH.replaced-RUN, until the run has
 * recorded something. If it never does, the earlier profile gets its name back.
 */
#define REPLACED_INFIX ".replaced-"

#endif
