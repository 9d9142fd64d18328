#include "shim/os/mappings.h"

#include "shim/os/settings.h"
#include "shim/os/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>

enum {
    BUFFER_SIZE = 16384
};

/* The path in a line of /proc/self/maps if the line covers the address, else NULL. */
static const char *path_in_line(const char *line, uintptr_t address)
{
    uintptr_t start = text_read_number(&line, 16);
    line++;
    if (address < start || address >= text_read_number(&line, 16))
        return NULL;
    while (*line && *line != '/')
        line++;
    return *line ? line : NULL;
}

static const char *search_lines(int fd, char *buffer, uintptr_t address)
{
    char *line = buffer + BUFFER_SIZE / 2;
    size_t length = 0;
    for (long got; (got = SYS(SYS_read, fd, buffer, BUFFER_SIZE / 2)) > 0;) {
        for (long i = 0; i < got; i++) {
            if (buffer[i] != '\n') {
                line[length] = buffer[i];
                length += length < BUFFER_SIZE / 2 - 1;
                continue;
            }
            line[length] = '\0';
            length = 0;
            const char *path = path_in_line(line, address);
            if (path)
                return path;
        }
    }
    return NULL;
}

static bool add_from_kernel(struct builder *path, const char *maps, uintptr_t address)
{
    int fd = system_open(maps, O_RDONLY, 0);
    if (fd < 0)
        return false;
    /* Not on the stack, which may be a small one. */
    char *buffer = system_map(BUFFER_SIZE);
    const char *found = buffer ? search_lines(fd, buffer, address) : NULL;
    builder_add(path, found);
    if (buffer)
        system_unmap(buffer, BUFFER_SIZE);
    SYS(SYS_close, fd);
    return found;
}

void mapped_path(struct builder *path, uintptr_t address)
{
    struct dl_find_object object;
    /* The first is empty once the main thread has ended, but emulators translate only that one. */
    if (add_from_kernel(path, "/proc/self/maps", address) ||
        add_from_kernel(path, "/proc/thread-self/maps", address) ||
        _dl_find_object((void *)address, &object) != 0)
        return;
    const char *name = object.dlfo_link_map->l_name;
    if (!*name)
        name = (const char *)loader_value(AT_EXECFN);
    if (name && *name != '/' && (uintptr_t)object.dlfo_map_start != loader_value(AT_SYSINFO_EHDR)) {
        builder_add(path, settings.folder);
        builder_add(path, "/");
    }
    builder_add(path, name);
}
