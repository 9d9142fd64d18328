/* Copies of the profile while the program runs. */
#ifndef SHIM_PROCESS_SNAPSHOT_H
#define SHIM_PROCESS_SNAPSHOT_H

#include "shim/file/arena.h"

struct image {
    struct arena_head *head;
    size_t size;
};

/* 0, or -1 with errno. */
int snapshot_write(const char *path);
int snapshot_take(const char *path);

/* A live file in memory, with this tree alone. Release it with system_unmap. */
struct image snapshot_of_tree(struct live_tree *tree);

#endif
