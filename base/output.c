#include "base/output.h"

#include "base/memory.h"
#include "base/text.h"
#include "format/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    NAME_ATTEMPTS = 100
};

/* The temporary of the output in progress: commands write one file at a time. */
static char *volatile unfinished;

static void remove_unfinished(void)
{
    if (unfinished)
        unlink(unfinished);
}

static void on_fatal_signal(int number)
{
    remove_unfinished();
    raise(number); /* Its action is the default again. */
}

static void remove_unfinished_at_end(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
    static bool done;
    if (done)
        return;
    done = true;
    atexit(remove_unfinished); /* As when memory runs out. */
    const struct sigaction ours = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old;
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(signals[i], &ours, NULL);
    }
}

static void forget_temporary(struct output *output)
{
    if (unfinished == output->temporary)
        unfinished = NULL;
    free(output->temporary);
    output->temporary = NULL;
}

static bool give_up(struct output *output, const char *cause, struct error *error)
{
    fail(error, "can't write %s: %s", output->name, cause);
    output_abandon(output);
    return false;
}

static bool adopt(struct output *output, int fd, struct error *error)
{
    output->stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (output->stream)
        return true;
    int cause = errno;
    if (fd >= 0)
        close(fd);
    return give_up(output, strerror(cause), error);
}

/* Not mkstemp, whose mode ignores the umask. The name is short, so that a long target fits. */
static int create_beside(struct output *output, mode_t mode)
{
    remove_unfinished_at_end();
    int folder = (int)(path_base(output->target) - output->target);
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        char *path =
            format_text("%.*s.treeprof-%d-%lx.tmp", folder, output->target, getpid(), now.tv_nsec);
        unfinished = path;
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (fd >= 0) {
            output->temporary = path;
            return fd;
        }
        unfinished = NULL;
        free(path);
        if (errno != EEXIST)
            break;
    }
    return -1;
}

/* The descriptor that a name such as /dev/stdout stands for, or -1. */
static int named_descriptor(const char *path)
{
    static const char folder[] = "/dev/fd/";
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    if (strncmp(path, folder, strlen(folder)) != 0)
        return -1;
    char *end;
    long fd = strtol(path + strlen(folder), &end, 10);
    return *end || end == path + strlen(folder) || fd > INT32_MAX ? -1 : (int)fd;
}

static bool is_profile(const char *path)
{
    char magic[sizeof FILE_MAGIC - 1];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool found = read(fd, magic, sizeof magic) == (ssize_t)sizeof magic &&
                 memcmp(magic, FILE_MAGIC, sizeof magic) == 0;
    close(fd);
    return found;
}

static bool open_path(struct output *output, const char *path, enum output_kind kind,
                      struct error *error)
{
    struct stat old;
    bool is_link = lstat(path, &old) == 0 && S_ISLNK(old.st_mode);
    if (is_link && kind == OUTPUT_PROFILE)
        return give_up(output, "it is a symbolic link", error);
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return adopt(output,
                     open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (is_link ? 0 : O_NOFOLLOW)),
                     error);
    if (exists && kind == OUTPUT_DOCUMENT && is_profile(path))
        return give_up(output, "it is a profile, which would be lost; give -o another name", error);
    output->target = is_link ? realpath(path, NULL) : copy_text(path);
    if (!output->target)
        return give_up(output, strerror(errno), error);
    bool is_private = kind == OUTPUT_PROFILE || exists;
    int fd = create_beside(output, is_private ? 0600 : 0666);
    if (fd >= 0 && exists && kind == OUTPUT_DOCUMENT)
        fchmod(fd, old.st_mode & 0777);
    return adopt(output, fd, error);
}

bool output_open(struct output *output, const char *path, enum output_kind kind,
                 struct error *error)
{
    int fd = path ? named_descriptor(path) : STDOUT_FILENO;
    *output =
        (struct output){.name = copy_text(!path || fd == STDOUT_FILENO ? "standard output" : path)};
    if (fd == STDOUT_FILENO) {
        output->stream = stdout;
        return true;
    }
    if (fd >= 0)
        return adopt(output, fcntl(fd, F_DUPFD_CLOEXEC, 0), error);
    return open_path(output, path, kind, error);
}

bool output_flush(struct output *output, struct error *error)
{
    if (fflush(output->stream) == 0 && !ferror(output->stream))
        return true;
    return give_up(output, strerror(errno ? errno : EIO), error);
}

bool output_commit(struct output *output, struct error *error)
{
    if (!output_flush(output, error))
        return false;
    FILE *stream = output->stream;
    output->stream = NULL;
    if ((stream != stdout && fclose(stream) != 0) ||
        (output->temporary && rename(output->temporary, output->target) != 0))
        return give_up(output, strerror(errno), error);
    forget_temporary(output);
    output_abandon(output);
    return true;
}

void output_abandon(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->name);
    free(output->target);
    forget_temporary(output);
    *output = (struct output){0};
}
