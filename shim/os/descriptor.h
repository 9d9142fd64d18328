/*
 * Descriptors that the shim keeps. The program may close one and reuse its number at any time, so
 * they get high numbers, and each is checked before it is read or closed.
 */
#ifndef SHIM_OS_DESCRIPTOR_H
#define SHIM_OS_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros means no descriptor. */
struct descriptor {
    int fd;
    uint64_t device, inode;
    uint64_t event_id; /* Perf events all share one inode. */
};

/* Keeps a copy of `fd`. False if that would take more than an eighth of the program's limit. */
bool descriptor_keep(struct descriptor *kept, int fd, bool is_perf_event);
/* False if the program has closed or replaced it. It is then forgotten. */
bool descriptor_is_ours(struct descriptor *kept);
void descriptor_close(struct descriptor *kept);

#endif
