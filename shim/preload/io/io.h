/* libtreeprof-io.so: what its two files share. */
#ifndef SHIM_PRELOAD_IO_IO_H
#define SHIM_PRELOAD_IO_IO_H

#include "internal/io_calls.h"
#include "shim/preload/wrap.h"

/* Members of struct wrapped_function. */
#define IO_LEAF(leaf, part) LEAF(#leaf, "libc.so.6"), .with_row = WITH_ROW_IO, .wait_metric = (part)
#define FILE_LEAF(leaf, what) IO_LEAF(leaf, METRIC_IO_WAIT_NS), .kind = (what)
#define READ_LEAF(leaf) FILE_LEAF(leaf, IO_READS), .amount_metric = METRIC_IO_READ_BYTES
#define WRITE_LEAF(leaf) FILE_LEAF(leaf, IO_WRITES), .amount_metric = METRIC_IO_WRITE_BYTES
#define CLOSE_LEAF FILE_LEAF(close, IO_CLOSES), .starts_no_profile = true

static inline uint64_t bytes_moved(long result)
{
    return result > 0 ? (uint64_t)result : 0;
}

static inline void prepare_to_close(struct wrapped_call *call, int fd)
{
    call->fd = fd;
    call->source_data = treeprof_private_file_name ? treeprof_private_file_name(fd) : NULL;
}

/* For a descriptor that has just been made or closed, or a negative number. Returns it. */
static inline int forget(int fd)
{
    if (fd >= 0 && treeprof_private_forget_descriptors)
        treeprof_private_forget_descriptors((unsigned)fd, (unsigned)fd);
    return fd;
}

#endif
