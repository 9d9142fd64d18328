#include "shim/file/launcher.h"

#include "internal/run.h"
#include "shim/file/writer.h"
#include "shim/os/settings.h"
#include "shim/os/system.h"
#include "shim/os/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 2 * PATH_MAX,
    /* A list this long gets no more entries that only explain a missing profile. */
    LONG_LIST = 1 << 20
};

static bool is_listed;

static const char *list_path(void)
{
    const char *path = settings_variable(LAUNCHER_VARIABLE);
    return path && *path == '/' ? path : NULL;
}

/* The launcher's own list if this process has its user, else the one for other users. */
static int open_list(char *buffer, bool *is_own)
{
    struct stat status;
    *is_own = SYS(SYS_newfstatat, AT_FDCWD, list_path(), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
              status.st_uid == SYS(SYS_geteuid);
    struct builder path = builder_on(buffer, BUFFER_SIZE);
    builder_add(&path, list_path());
    builder_add(&path, *is_own ? NULL : LAUNCHER_OTHER_USERS_SUFFIX);
    return system_open(buffer, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK, 0);
}

/* A write past the file size limit would raise SIGXFSZ. */
static bool has_room(int fd, enum launcher_entry kind)
{
    uint64_t length = (uint64_t)SYS(SYS_lseek, fd, 0, SEEK_END);
    return (kind == LAUNCHER_PROFILE || length < LONG_LIST) &&
           length + BUFFER_SIZE < system_limit(RLIMIT_FSIZE);
}

/* Adds a program's path in a form that means the same to the launcher. A bare name stays. */
static void add_program(struct builder *entry, const char *program)
{
    char *end = entry->text + entry->length;
    if (text_equal(program, "/proc/self/exe")) {
        long length = SYS(SYS_readlinkat, AT_FDCWD, program, end, PATH_MAX);
        entry->length += length > 0 ? (size_t)length : 0;
        program = "";
    } else if (*program != '/' && text_base_name(program) != program) {
        long size = SYS(SYS_getcwd, end, PATH_MAX);
        entry->length += size > 0 ? (size_t)size - 1 : 0;
        builder_add(entry, size > 0 ? "/" : NULL);
        program += text_after(program, "./") ? 2 : 0;
    }
    builder_add(entry, program);
}

/* Returns whether the entry went into the launcher's own list. */
static bool add_entry(enum launcher_entry kind, const char *text)
{
    char *buffer = list_path() ? system_map(BUFFER_SIZE) : NULL;
    if (!buffer)
        return false;
    bool is_own;
    int fd = open_list(buffer, &is_own);
    struct builder entry = builder_on(buffer, BUFFER_SIZE);
    builder_add_bytes(&entry, &(char){(char)kind}, 1);
    builder_add_bytes(&entry, settings.run, sizeof settings.run);
    if (kind == LAUNCHER_PROFILE || kind == LAUNCHER_FAILURE)
        builder_add(&entry, text);
    else
        add_program(&entry, text);
    bool added =
        fd >= 0 && has_room(fd, kind) && system_write_all(fd, buffer, entry.length + 1) == 0;
    SYS(SYS_close, fd);
    system_unmap(buffer, BUFFER_SIZE);
    return added && is_own;
}

void launcher_add_profile(const char *path)
{
    is_listed = add_entry(LAUNCHER_PROFILE, path);
}

bool launcher_will_seal(void)
{
    int fd = is_listed ? system_open(list_path(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0) : -ENOENT;
    if (fd < 0)
        return fd != -ENOENT; /* As after a change of user. */
    bool waits = writer_holds_lock(fd);
    SYS(SYS_close, fd);
    return waits;
}

void launcher_add_failure(const char *sentence)
{
    add_entry(LAUNCHER_FAILURE, sentence);
}

static bool preloads_shim(char *const *environment)
{
    for (const char *at = options_lookup(environment, "LD_PRELOAD"); at && *at; at++)
        if (text_after(at, "libtreeprof.so"))
            return true;
    return false;
}

void launcher_add_exec(const char *program, char *const *environment)
{
    if (!list_path() || !program)
        return;
    const char *list = options_lookup(environment, LAUNCHER_VARIABLE);
    enum launcher_entry kind = !preloads_shim(environment)               ? LAUNCHER_EXEC_NO_PRELOAD
                               : !list || !text_equal(list, list_path()) ? LAUNCHER_EXEC_UNLISTED
                                                                         : LAUNCHER_EXEC;
    add_entry(kind, program);
}
