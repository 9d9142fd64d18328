/* Which files a command reads. */
#include "report/read/store/source.h"
#include "report/read/store/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_profile_name(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && strcmp(suffix, FILE_SUFFIX) == 0;
}

static char *path_in(const char *folder, const char *name)
{
    if (strcmp(folder, ".") == 0)
        return copy_text(name);
    return format_text("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

static bool list_folder(string_list *paths, const char *folder, struct error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_profile_name, versionsort);
    if (count < 0)
        return fail(error, "%s: %s", folder, strerror(errno));
    uint32_t before = paths->count;
    for (int i = 0; i < count; i++) {
        char *path = path_in(folder, entries[i]->d_name);
        struct stat status;
        if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
            free(path);
        else
            *ARRAY_ADD(*paths) = path;
        free(entries[i]);
    }
    free(entries);
    return paths->count > before ||
           fail(error, "no *" FILE_SUFFIX " file in %s; record one with: treeprof run -- PROGRAM",
                strcmp(folder, ".") == 0 ? "the current folder" : folder);
}

bool store_list(string_list *paths, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return list_folder(paths, path, error);
    *ARRAY_ADD(*paths) = copy_text(path);
    return true;
}

/* A file that can't be read gets a header with no run, and the time of its last change. */
static struct file_header peek(const char *path)
{
    struct file_header header = {0};
    struct stat status;
    if (stat(path, &status) != 0)
        return header;
    struct source source = {.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK),
                            .size = (uint64_t)status.st_size};
    struct error ignored;
    if (!source_header(&source, &header, &ignored))
        header =
            (struct file_header){.started_unix_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                                                    (uint64_t)status.st_mtim.tv_nsec};
    if (source.fd >= 0)
        close(source.fd);
    return header;
}

/* If the newest file is unreadable, it is still the choice: an older run would mislead. */
bool store_list_newest(string_list *paths, const char *folder, struct error *error)
{
    string_list candidates = {0};
    if (!list_folder(&candidates, folder, error))
        return false;
    const char *newest_path = NULL;
    struct file_header newest = {0};
    ARRAY_EACH(path, candidates) {
        struct file_header header = peek(*path);
        if (!newest_path || header.started_unix_ns > newest.started_unix_ns ||
            (header.started_unix_ns == newest.started_unix_ns && header.run[0])) {
            newest = header;
            newest_path = *path;
        }
    }
    ARRAY_EACH(path, candidates)
        if (*path == newest_path ||
            (newest.run[0] && strncmp(peek(*path).run, newest.run, FILE_RUN_LENGTH) == 0))
            *ARRAY_ADD(*paths) = copy_text(*path);
    string_list_free(&candidates);
    return true;
}
