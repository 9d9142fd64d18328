#include "shim/reader.h"

#include "shim/lookup.h"
#include "shim/snapshot.h"
#include "shim/timing.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>

void *reader_function(const char *name)
{
    static void *library;
    char *buffer = LOAD(library) ? NULL : system_map(PATH_MAX);
    if (buffer) {
        struct builder path = builder_on(buffer, PATH_MAX);
        lookup_beside_shim(&path, "libtreeprof-reader.so");
        PUBLISH(library, dlopen(path.text, RTLD_NOW | RTLD_LOCAL));
        system_unmap(buffer, PATH_MAX);
        if (!library)
            dlerror();
    }
    return library ? dlsym(library, name) : NULL;
}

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
