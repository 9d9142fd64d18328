#include "shim/file/output.h"

#include "internal/run.h"
#include "shim/file/arena.h"
#include "shim/file/launcher.h"
#include "shim/file/writer.h"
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
static struct stat created, first_root, first_folder;
static bool may_have_backup;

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

bool output_is_being_written(const char *path)
{
    int fd = system_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    bool running = fd >= 0 && writer_is_running(fd);
    SYS(SYS_close, fd);
    return running;
}

void output_remember_root(void)
{
    status_of("/", &first_root);
    status_of(settings.folder, &first_folder);
}

void output_warn_if_root_changed(void)
{
    static bool warned;
    struct stat now;
    if (warned || !first_root.st_ino || status_of("/", &now) < 0 || same_file(&now, &first_root))
        return;
    /* A container may well have the folder mounted at the same path. */
    if (settings.options.output[0] != '/' && status_of(settings.folder, &now) == 0 &&
        same_file(&now, &first_folder))
        return;
    warned = true;
    say("this process has changed its root, so new profiles are written inside that root: ",
        settings.options.output[0] == '/' ? "look there for " : "look there under ",
        settings.options.output[0] == '/' ? settings.options.output : settings.folder);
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

/* Adds to `path`. False if the template's value is empty or too long. */
static bool add_expanded(struct builder *path, const char *template)
{
    static struct utsname system;
    SYS(SYS_uname, &system);
    const char *program = (const char *)loader_value(AT_EXECFN);
    struct template_facts facts = {.program = program ? program : settings.command,
                                   .pid = (uint32_t)SYS(SYS_getpid),
                                   .host = system.nodename,
                                   .start_unix_seconds = clock_ns(CLOCK_REALTIME) / 1000000000,
                                   .environment = settings.environment};
    if (!template_expand(final_path, sizeof final_path, template, &facts)) {
        builder_add(path, template);
        return false;
    }
    if (!path->length && final_path[0] != '/') {
        builder_add(path, settings.folder);
        builder_add(path, "/");
    }
    builder_add(path, final_path);
    return !path->cut;
}

static bool choose_name(void)
{
    struct builder path = builder_on(wanted, sizeof wanted);
    return add_expanded(&path, settings.options.output) &&
           (*text_base_name(wanted) ||
            add_expanded(&path, run_options[RUN_OPTION_output].fallback));
}

static void say_not_recording(long error)
{
    struct builder start = builder_on(final_path, sizeof final_path);
    builder_add(&start, "not recording: cannot create ");
    builder_add(&start, wanted);
    say_and_keep(start.text, ": ",
                 error == -EEXIST ? "it exists, and is not a regular file" : describe_error(error),
                 launcher_add_failure);
}

int output_create(void)
{
    may_have_backup = false;
    output_warn_if_root_changed();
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

static const char *backup_of(const char *path)
{
    static char backup[PATH_MAX + sizeof REPLACED_INFIX + FILE_RUN_LENGTH];
    struct builder name = builder_on(backup, sizeof backup);
    builder_add(&name, path);
    builder_add(&name, REPLACED_INFIX);
    builder_add_bytes(&name, settings.run, sizeof settings.run);
    return backup;
}

/*
 * -EEXIST if the name is this run's, -EBUSY if it is a running program's, and -EAGAIN if another
 * process is replacing or sealing the file: each does that under flock.
 */
static long replace_opened(int fd)
{
    struct file_header header = {0};
    struct stat opened, named;
    SYS(SYS_read, fd, &header, sizeof header);
    if (memcmp(header.run, settings.run, sizeof header.run) == 0)
        return -EEXIST;
    if (writer_is_running(fd))
        return -EBUSY;
    if (SYS(SYS_flock, fd, LOCK_EX | LOCK_NB) == -EWOULDBLOCK || SYS(SYS_fstat, fd, &opened) < 0 ||
        status_of(final_path, &named) < 0 || !same_file(&opened, &named))
        return -EAGAIN;
    SYS(SYS_linkat, AT_FDCWD, final_path, AT_FDCWD, backup_of(final_path), 0);
    long result = move_into_place();
    if (result < 0)
        SYS(SYS_unlinkat, AT_FDCWD, backup_of(final_path), 0);
    return result;
}

static long replace_earlier_run(void)
{
    int fd = output_check_replaceable(final_path) < 0
                 ? -EEXIST
                 : system_open(final_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    if (fd < 0)
        return fd == -ENOENT ? -EAGAIN : -EEXIST;
    long result = replace_opened(fd);
    SYS(SYS_close, fd);
    return result;
}

/* 0, -EEXIST or -EBUSY as above, or why no name will do. */
static long take_name(void)
{
    enum {
        TRIES = 100,
        PAUSE_NS = 1000000
    };
    for (int tries = 0; tries < TRIES; tries++) {
        long result = move_if_free();
        if (result == -EEXIST) {
            may_have_backup = true; /* Also if another process of this run has made it. */
            result = replace_earlier_run();
        }
        if (result != -EAGAIN)
            return result;
        system_sleep(PAUSE_NS);
    }
    return -EBUSY;
}

bool output_publish(int fd, long error)
{
    SYS(SYS_close, fd);
    if (error == 0)
        writer_claim(temporary_path, &arena->process);
    long result = error < 0 ? error : -EEXIST;
    bool is_busy = false;
    for (unsigned number = 0; (result == -EEXIST || result == -EBUSY) && number < 1000000;
         number++) {
        number_name(number);
        result = take_name();
        is_busy |= number == 0 && result == -EBUSY;
    }
    current_path = final_path;
    if (result < 0) {
        SYS(SYS_unlinkat, AT_FDCWD, temporary_path, 0);
        say_not_recording(result);
        return false;
    }
    if (is_busy)
        say(wanted, " is being written by another run, so this one writes ", final_path);
    launcher_add_profile(final_path);
    return true;
}

bool output_may_have_backup(void)
{
    return LOAD(may_have_backup);
}

static bool take_charge_of_backup(void)
{
    return LOAD(may_have_backup) && __atomic_exchange_n(&may_have_backup, false, __ATOMIC_ACQ_REL);
}

void output_drop_backup(void)
{
    if (LOAD(may_have_backup) && !LOAD(arena->process.control.stopped))
        output_keep();
}

void output_keep(void)
{
    if (!take_charge_of_backup())
        return;
    SYS(SYS_unlinkat, AT_FDCWD, backup_of(final_path), 0);
    SYS(SYS_unlinkat, AT_FDCWD, backup_of(wanted), 0);
}

void output_discard(void)
{
    if (!take_charge_of_backup() ||
        SYS(SYS_renameat, AT_FDCWD, backup_of(final_path), AT_FDCWD, final_path) < 0)
        SYS(SYS_unlinkat, AT_FDCWD, final_path, 0);
}
