#include "cli/folders.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static bool holds(const char *folder, const char *file)
{
    char *path = format_text("%s/%s", folder, file);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

char *folder_with(const char *file, const char *from_bindir, struct error *error)
{
    char *own = realpath("/proc/self/exe", NULL);
    own = own ? own : realpath(program_invocation_name, NULL);
    if (!own) {
        fail(error, "can't find treeprof's own folder without /proc; start it by its whole path");
        return NULL;
    }
    *strrchr(own, '/') = '\0';
    if (holds(own, file))
        return own;
    char *installed = format_text("%s/%s", own, from_bindir);
    char *folder = holds(installed, file) ? realpath(installed, NULL) : NULL;
    if (!folder)
        fail(error, "%s is in neither %s nor %s; install treeprof again", file, own, installed);
    free(installed);
    free(own);
    return folder;
}

char *folder_in_tmp(struct error *error)
{
    char *path = format_text("/tmp/treeprof-%u", geteuid());
    if (mkdir(path, 0700) == 0)
        chmod(path, 0755); /* A profiled program may become another user, and then call exec. */
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return path;
    fail(error, "%s can't be made, or others can change it", path);
    free(path);
    return NULL;
}

static bool needs_no_quotes(const char *path)
{
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        if (isascii(*at) && !isalnum(*at) && !strchr("/._+-@", *at))
            return false;
    }
    return true;
}

/* A compiler can't load a plugin from a file system that forbids programs. */
static bool can_hold_plugins(const char *folder)
{
    struct statvfs system;
    return access(folder, W_OK | X_OK) == 0 && statvfs(folder, &system) == 0 &&
           !(system.f_flag & ST_NOEXEC);
}

static char *cache_under(const char *variable, const char *rest)
{
    const char *start = getenv(variable);
    if (!start || *start != '/' || !needs_no_quotes(start))
        return NULL;
    char *parent = format_text("%s%s", start, rest);
    char *folder = format_text("%s/treeprof", parent);
    mkdir(parent, 0700);
    mkdir(folder, 0755);
    free(parent);
    if (can_hold_plugins(folder))
        return folder;
    free(folder);
    return NULL;
}

char *folder_for_cache(struct error *error)
{
    char *folder = cache_under("XDG_CACHE_HOME", "");
    folder = folder ? folder : cache_under("HOME", "/.cache");
    return folder ? folder : folder_in_tmp(error);
}
