#include "shim/file/output.h"

#include "shim/os/clock.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"
#include "shim/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

/* Static, as the first hook may run on a small stack. */
static char wanted[PATH_MAX], temporary_path[PATH_MAX], final_path[PATH_MAX];
static const char *current_path;
static struct stat created;

const char *output_path(void)
{
    return current_path;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static long status_of(const char *path, struct stat *status)
{
    return SYS(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

bool output_is_in_place(void)
{
    struct stat status;
    return status_of(current_path, &status) == 0 && same_file(&status, &created);
}

long output_reserve(uint64_t offset, uint64_t length)
{
    int fd = system_open(current_path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
    struct stat status;
    if (fd < 0)
        return fd;
    bool ours = SYS(SYS_fstat, fd, &status) == 0 && same_file(&status, &created);
    long result = ours ? SYS(SYS_fallocate, fd, 0, offset, length) : -ESTALE;
    SYS(SYS_close, fd);
    return result;
}

long output_check_replaceable(const char *path)
{
    struct stat status;
    if (status_of(path, &status) < 0 || S_ISREG(status.st_mode))
        return 0;
    return S_ISDIR(status.st_mode) ? -EISDIR : -EEXIST;
}

static void make_folders(char *path)
{
    for (char *at = path + 1; *at; at++) {
        if (*at == '/') {
            *at = '\0';
            SYS(SYS_mkdirat, AT_FDCWD, path, 0777);
            *at = '/';
        }
    }
}

int output_create_beside(char *path, struct builder *temporary)
{
    builder_add_bytes(temporary, path, (size_t)(text_base_name(path) - path));
    builder_add(temporary, ".treeprof-");
    builder_add_number(temporary, (uint64_t)SYS(SYS_gettid));
    builder_add(temporary, "-");
    builder_add_number(temporary, clock_ns(CLOCK_MONOTONIC));
    if (temporary->cut)
        return -ENAMETOOLONG;
    int flags = O_RDWR | O_CREAT | O_EXCL;
    int fd = system_open(temporary->text, flags, 0600);
    if (fd == -ENOENT) {
        make_folders(path);
        fd = system_open(temporary->text, flags, 0600);
    }
    return fd;
}

static bool choose_name(void)
{
    static struct utsname system;
    SYS(SYS_uname, &system);
    const char *program = (const char *)loader_value(AT_EXECFN);
    struct template_facts facts = {.program = program ? program : settings.command,
                                   .pid = (uint32_t)SYS(SYS_getpid),
                                   .host = system.nodename,
                                   .start_unix_seconds = clock_ns(CLOCK_REALTIME) / 1000000000,
                                   .environment = settings.environment};
    struct builder path = builder_on(wanted, sizeof wanted);
    if (!template_expand(final_path, sizeof final_path, settings.options.output, &facts)) {
        builder_add(&path, settings.options.output);
        return false;
    }
    if (final_path[0] != '/') {
        builder_add(&path, settings.folder);
        builder_add(&path, "/");
    }
    builder_add(&path, final_path);
    return !path.cut;
}

static void say_not_recording(long error)
{
    struct builder start = builder_on(final_path, sizeof final_path);
    builder_add(&start, "not recording: cannot create ");
    builder_add(&start, wanted);
    say(start.text, ": ",
        error == -EEXIST ? "it exists, and is not a regular file" : describe_error(error));
}

int output_create(void)
{
    struct builder temporary = builder_on(temporary_path, sizeof temporary_path);
    long result = choose_name() ? output_check_replaceable(wanted) : -ENAMETOOLONG;
    if (result == 0)
        result = output_create_beside(wanted, &temporary);
    if (result < 0)
        say_not_recording(result);
    else
        SYS(SYS_fstat, result, &created);
    current_path = temporary_path;
    return (int)result;
}

/* Number 0 is the name itself. */
static void number_name(unsigned number)
{
    struct builder path = builder_on(final_path, sizeof final_path);
    size_t length = strlen(wanted), suffix = strlen(FILE_SUFFIX);
    if (number && length > suffix && text_equal(wanted + length - suffix, FILE_SUFFIX))
        length -= suffix;
    builder_add_bytes(&path, wanted, length);
    if (number) {
        builder_add(&path, ".");
        builder_add_number(&path, number);
        builder_add(&path, FILE_SUFFIX);
    }
}

static long move_into_place(void)
{
    return SYS(SYS_renameat, AT_FDCWD, temporary_path, AT_FDCWD, final_path);
}

static long move_if_free(void)
{
    long result =
        SYS(SYS_renameat2, AT_FDCWD, temporary_path, AT_FDCWD, final_path, RENAME_NOREPLACE);
    if (result == 0 || result == -EEXIST)
        return result;
    /* NFS lacks that flag. */
    result = SYS(SYS_linkat, AT_FDCWD, temporary_path, AT_FDCWD, final_path, 0);
    if (result == 0)
        SYS(SYS_unlinkat, AT_FDCWD, temporary_path, 0);
    return result;
}

/* -EEXIST if the name is not to be had. The lock keeps two processes of one run from both winning.
 */
static long replace_earlier_run(void)
{
    int fd = output_check_replaceable(final_path) < 0
                 ? -EEXIST
                 : system_open(final_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    if (fd < 0)
        return -EEXIST;
    struct file_header header = {0};
    struct stat opened, named;
    SYS(SYS_read, fd, &header, sizeof header);
    bool ours = memcmp(header.run, settings.run, sizeof header.run) != 0 &&
                SYS(SYS_flock, fd, LOCK_EX | LOCK_NB) != -EWOULDBLOCK &&
                SYS(SYS_fstat, fd, &opened) == 0 && status_of(final_path, &named) == 0 &&
                same_file(&opened, &named);
    long result = ours ? move_into_place() : -EEXIST;
    SYS(SYS_close, fd);
    return result;
}

bool output_publish(int fd, long error)
{
    SYS(SYS_close, fd);
    long result = error < 0 ? error : -EEXIST;
    for (unsigned number = 0; result == -EEXIST && number < 1000000; number++) {
        number_name(number);
        result = move_if_free();
        if (result == -EEXIST)
            result = replace_earlier_run();
    }
    if (result < 0) {
        SYS(SYS_unlinkat, AT_FDCWD, temporary_path, 0);
        say_not_recording(result);
    }
    current_path = final_path;
    return result == 0;
}
