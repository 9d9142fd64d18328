/* What libtreeprof-io.so and the shim know of each other, besides internal/wrapped_call.h. */
#ifndef INTERNAL_IO_CALLS_H
#define INTERNAL_IO_CALLS_H

#include "internal/wrappers.h"

/* wrapped_function.kind: what a call does with wrapped_call.fd. */
enum io_kind {
    IO_HAS_NO_FILE,
    IO_USES, /* Also a call that opens it. */
    IO_READS,
    IO_WRITES,
    IO_COPIES,  /* To `fd`, from `source_fd`. */
    IO_ACCEPTS, /* `result` is the new connection. */
    IO_CLOSES   /* `source_data` is from treeprof_private_file_name. */
};

extern SHARED const struct wrapped treeprof_private_io;
extern SHARED bool treeprof_private_misses_stdio;
/* Does the last step of exit a moment early, so that it is in the profile. */
SHARED void treeprof_private_flush_streams(void);

/* What the shim knows the descriptor as, or NULL. To be asked before it is closed. */
SHARED void *treeprof_private_file_name(int fd);
/* These descriptors may now stand for other files. */
SHARED void treeprof_private_forget_descriptors(unsigned first, unsigned last);

#endif
