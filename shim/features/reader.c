#include "shim/features/reader.h"

#include "shim/os/lookup.h"
#include "shim/os/system.h"

#include <dlfcn.h>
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
