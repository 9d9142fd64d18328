/* Finds the shim and its wrappers, and puts them in LD_PRELOAD. */
#include "cli/folders.h"
#include "cli/messages.h"
#include "cli/run/run.h"
#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define SHIM "libtreeprof.so"

/*
 * LD_PRELOAD can't quote a space, colon or dollar, so such a folder is reached through a link.
 * The link stays, for processes that outlive `run`.
 */
static char *link_to_folder(const char *folder, struct error *error)
{
    char *parent = folder_in_tmp(error);
    if (!parent)
        return NULL;
    char *link = format_text("%s/%016" PRIx64, parent, hash_bytes(folder, strlen(folder)));
    bool made = symlink(folder, link) == 0 || errno == EEXIST;
    char *target = made ? realpath(link, NULL) : NULL;
    if (!target || strcmp(target, folder) != 0) {
        fail(error,
             "LD_PRELOAD can't hold the path '%s', and no safe link to it can be made in "
             "%s; install treeprof in a path without spaces, colons or dollars",
             folder, parent);
        free(link);
        link = NULL;
    }
    free(target);
    free(parent);
    return link;
}

static void prepend(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    run_set_variable(variable, rest && *rest ? format_text("%s:%s", item, rest) : copy_text(item));
}

/* If a wrapper is missing, the shim says what is not recorded. */
static void preload(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    if (access(path, R_OK) == 0)
        prepend("LD_PRELOAD", path);
    free(path);
}

bool run_preload(const struct options *options, struct error *error)
{
    char *folder = folder_with(SHIM, LIBDIR_FROM_BINDIR, error);
    if (folder && strpbrk(folder, " :$")) {
        char *link = link_to_folder(folder, error);
        free(folder);
        folder = link;
    }
    if (!folder)
        return false;
    /* Ours come before the user's, so that the wrappers see calls to a preloaded allocator. */
    if (options->sample != SAMPLE_NONE || options->mode == MODE_ADAPTIVE)
        preload(folder, "libtreeprof-sample.so");
    uint32_t with = options->with | (options->sample == SAMPLE_ALLOC ? WITH_ALLOC : 0);
    for (int row = WITH_WORDS; row-- > 0;)
        if (with >> row & 1 && with_words[row].library)
            preload(folder, with_words[row].library);
    preload(folder, SHIM);
    /* The shim makes this AddressSanitizer's default, but a program may have its own defaults. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    free(folder);
    return true;
}
