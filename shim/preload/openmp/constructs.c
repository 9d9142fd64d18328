/* The program's constructs, by the function that holds each one's body. */
#include "shim/preload/openmp/openmp.h"

enum {
    MOST_PROBES = 256
};

struct openmp_construct constructs[MOST_CONSTRUCTS];
THREAD_LOCAL uintptr_t running_code;

/* Every use checks these, as another library may since have been loaded at the same address. */
static const struct openmp_construct *describe(struct openmp_construct *construct,
                                               const char *directive, const char *source,
                                               uintptr_t caller)
{
    if (LOAD(construct->site.name) == directive && construct->site.file == source)
        return construct;
    construct->site.file = source;
    construct->site.flags = LIVE_SITE_REGION;
    construct->caller = caller;
    PUBLISH(construct->site.name, directive);
    return construct;
}

const struct openmp_construct *construct_for(const char *directive, uintptr_t code,
                                             const struct location *location, uintptr_t caller)
{
    uint64_t hash = code * 0x9e3779b97f4a7c15 >> 40;
    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
        struct openmp_construct *construct = &constructs[(hash + probe) % MOST_CONSTRUCTS];
        uintptr_t found = LOAD(construct->code);
        if ((!found && SWAP_IF(construct->code, found, code)) || found == code)
            return describe(construct, directive,
                            location && location->source ? location->source : "", caller);
    }
    if (treeprof_private_construct_lost)
        treeprof_private_construct_lost();
    return NULL;
}
