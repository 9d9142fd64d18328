#include "symbolizer/module_file.h"

#include "base/memory.h"
#include "symbolizer/debug_file.h"
#include "symbolizer/elf_file.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_same_build(Elf *elf, const struct stat *status, const struct module_identity *seen)
{
    if (seen->build_id_length > 0)
        return elf_file_has_build_id(elf, seen->build_id, seen->build_id_length);
    uint64_t modified_ns =
        (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
    return (!seen->size || seen->size == (uint64_t)status->st_size) &&
           (!seen->modified_ns || seen->modified_ns == modified_ns);
}

/* `cause` is NULL if the file is another build. */
static Elf *open_if_same(const char *path, const struct module_identity *identity,
                         const char **cause)
{
    struct stat status;
    Elf *elf = elf_file_open(path, &status, cause);
    if (!elf || is_same_build(elf, &status, identity))
        return elf;
    elf_end(elf);
    *cause = NULL;
    return NULL;
}

/* The kernel adds this to the path of a file that has none any more. */
static char *without_deleted_mark(char *path)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(path);
    if (length >= strlen(mark) && strcmp(path + length - strlen(mark), mark) == 0)
        path[length - strlen(mark)] = '\0';
    return path;
}

static bool is_link_to(const char *link, const char *path)
{
    char target[PATH_MAX] = "";
    return readlink(link, target, sizeof target - 1) > 0 &&
           strcmp(without_deleted_mark(target), path) == 0;
}

/* Only root may open the links in map_files. */
static Elf *open_through_process(const struct module_identity *identity, const char *path)
{
    char *pattern = format_text("/proc/%u/{exe,fd/*,map_files/*}", identity->pid);
    glob_t links = {0};
    Elf *elf = NULL;
    const char *cause;
    if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &links) == 0)
        for (size_t i = 0; !elf && i < links.gl_pathc; i++)
            if (is_link_to(links.gl_pathv[i], path))
                elf = open_if_same(links.gl_pathv[i], identity, &cause);
    globfree(&links);
    free(pattern);
    return elf;
}

/* A process in a container has paths of its own. */
static Elf *open_in_root_of_process(const struct module_identity *identity)
{
    char *path = format_text("/proc/%u/root%s", identity->pid, identity->path);
    const char *cause;
    Elf *elf = open_if_same(path, identity, &cause);
    free(path);
    return elf;
}

static Elf *open_elsewhere(const struct module_identity *identity)
{
    char *path = without_deleted_mark(copy_text(identity->path));
    Elf *elf = identity->pid ? open_in_root_of_process(identity) : NULL;
    if (!elf && identity->pid)
        elf = open_through_process(identity, path);
    const char *cause;
    /* With nothing to compare, whatever has taken the file's place would pass for it. */
    if (!elf && identity->build_id_length > 0)
        elf = open_if_same(path, identity, &cause);
    if (!elf && identity->build_id_length > 0)
        elf = debug_file_copy_of(identity->build_id, identity->build_id_length);
    free(path);
    return elf;
}

Elf *module_file_open(const struct module_identity *identity, char **problem)
{
    const char *cause;
    Elf *elf = open_if_same(identity->path, identity, &cause);
    *problem = NULL;
    if (elf)
        return elf;
    *problem = cause ? format_text("can't be read (%s)", cause)
                     : copy_text("has changed since it was profiled");
    return open_elsewhere(identity);
}
