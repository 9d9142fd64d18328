#include "shim/entry/visit.h"

#include "shim/core/timing.h"
#include "shim/features/reader.h"
#include "shim/process/snapshot.h"

#include <errno.h>

int reader_visit(treeprof_visit_callback *callback, void *context)
{
    int saved_errno = errno;
    struct thread *thread = callback ? thread_enter(CALLER_SP()) : NULL;
    if (!thread) {
        errno = callback ? EBUSY : EINVAL;
        return -1;
    }
    timing_charge(thread);
    struct image image = snapshot_of_tree(thread->track->tree);
    thread_leave(thread);

    thread_mute();
    int (*visit)(const void *, size_t, treeprof_visit_callback *, void *) =
        (__typeof__(visit))reader_function("treeprof_reader_visit");
    errno = !image.head ? ENOMEM : visit ? saved_errno : ELIBACC;
    int result =
        image.head && visit ? visit(image.head, image.head->header.length, callback, context) : -1;
    thread_unmute();
    if (image.head)
        system_unmap(image.head, image.size);
    return result;
}
