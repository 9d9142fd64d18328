/* Finds the shim and its wrappers, and puts them in LD_PRELOAD. */
#include "cli/messages.h"
#include "cli/run/run.h"
#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHIM "libtreeprof.so"

static bool has_library(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

/* Beside this program in a build folder; in the library folder of an installation. */
static char *find_folder(struct error *error)
{
    char *own = realpath("/proc/self/exe", NULL);
    own = own ? own : realpath(program_invocation_name, NULL);
    if (!own) {
        fail(error, "can't find treeprof's own folder without /proc; start it by its whole path");
        return NULL;
    }
    *strrchr(own, '/') = '\0';
    if (has_library(own, SHIM))
        return own;
    char *installed = format_text("%s/%s", own, LIBDIR_FROM_BINDIR);
    char *folder = has_library(installed, SHIM) ? realpath(installed, NULL) : NULL;
    if (!folder)
        fail(error, SHIM " is in neither %s nor %s; install treeprof again", own, installed);
    free(installed);
    free(own);
    return folder;
}

static bool make_own_folder(const char *path)
{
    if (mkdir(path, 0700) == 0)
        chmod(path, 0755); /* The program may become another user, and then call exec. */
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/*
 * LD_PRELOAD can't quote a space, colon or dollar, so such a folder is reached through a link.
 * The link stays, for processes that outlive `run`.
 */
static char *link_to_folder(const char *folder, struct error *error)
{
    char *parent = format_text("/tmp/treeprof-%u", geteuid());
    char *link = format_text("%s/%016" PRIx64, parent, hash_bytes(folder, strlen(folder)));
    bool made = make_own_folder(parent) && (symlink(folder, link) == 0 || errno == EEXIST);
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
    if (has_library(folder, name))
        prepend("LD_PRELOAD", path);
    free(path);
}

bool run_preload(const struct options *options, struct error *error)
{
    char *folder = find_folder(error);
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
