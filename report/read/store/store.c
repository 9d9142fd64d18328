#include "report/read/store/store.h"

#include "base/output.h"
#include "report/read/store/sealed.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool name_file(const char *path, struct error *error)
{
    struct error cause = *error;
    return fail(error, "%s: %s", path, cause.text);
}

static bool read_live(struct profile *profile, const struct source *source,
                      struct symbolizer *symbolizer, const struct live_ending *ending,
                      struct error *error)
{
    struct symbolizer *own = symbolizer ? NULL : symbolizer_create();
    if (own)
        symbolizer = own;
    bool read = source->bytes ? live_read_bytes(profile, source->bytes, source->size, symbolizer,
                                                ending, error)
                              : live_read(profile, source->fd, symbolizer, ending, error);
    if (own)
        symbolizer_free(own);
    return read;
}

static bool read_source(struct profile *profile, const struct source *source,
                        struct symbolizer *symbolizer, struct error *error)
{
    struct file_header header;
    if (!source_header(source, &header, error))
        return false;
    if (header.form == FILE_SEALED)
        return sealed_read(profile, source, &header, error);
    return read_live(profile, source, symbolizer, NULL, error);
}

bool store_read_bytes(struct profile *profile, const void *bytes, size_t size,
                      struct symbolizer *symbolizer, struct error *error)
{
    return read_source(profile, &(struct source){bytes, -1, size}, symbolizer, error);
}

/* A pipe can't seek, so it is read whole; an endless foreign one is left at its first bytes. */
static bool read_stream(struct profile *profile, int fd, struct symbolizer *symbolizer,
                        struct error *error)
{
    size_t capacity = 4096;
    size_t size = 0;
    char *bytes = allocate(capacity, 1);
    ssize_t count;
    while ((count = TEMP_FAILURE_RETRY(read(fd, bytes + size, capacity - size))) > 0) {
        size += (size_t)count;
        if (size >= strlen(FILE_MAGIC) && memcmp(bytes, FILE_MAGIC, strlen(FILE_MAGIC)) != 0)
            break;
        if (size == capacity)
            bytes = reallocate(bytes, capacity *= 2, 1);
    }
    bool done = count < 0 ? fail(error, "%s", strerror(errno))
                          : store_read_bytes(profile, bytes, size, symbolizer, error);
    free(bytes);
    return done;
}

static bool open_source(const char *path, int flags, struct source *source, struct stat *status,
                        struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0 && !(flags & O_NOFOLLOW);
    *source = (struct source){.fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                             : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags)};
    if (source->fd >= 0 && fstat(source->fd, status) == 0) {
        source->size = (uint64_t)status->st_size;
        return true;
    }
    bool is_link = errno == ELOOP && (flags & O_NOFOLLOW);
    fail(error, "%s: %s", path, is_link ? "it is a symbolic link" : strerror(errno));
    if (source->fd >= 0)
        close(source->fd);
    return false;
}

bool store_read(struct profile *profile, const char *path, struct symbolizer *symbolizer,
                struct error *error)
{
    struct source source;
    struct stat status;
    if (!open_source(path, 0, &source, &status, error))
        return false;
    bool done = S_ISREG(status.st_mode) ? read_source(profile, &source, symbolizer, error)
                                        : read_stream(profile, source.fd, symbolizer, error);
    close(source.fd);
    return done || name_file(path, error);
}

bool store_list_all(string_list *files, const char *const *paths, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!store_list(files, paths[i], error))
            return false;
    return count || store_list_newest(files, ".", error);
}

static bool is_being_written(const char *path)
{
    struct stat kind;
    int fd = lstat(path, &kind) == 0 && S_ISREG(kind.st_mode)
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return false;
    uint32_t pid;
    enum live_status status;
    struct error not_live;
    bool is_running = live_status(fd, &pid, &status, &not_live) && status == LIVE_RUNNING;
    close(fd);
    return is_running;
}

bool store_write(const struct profile *profile, const char *path, struct error *error)
{
    struct output output;
    if (path && is_being_written(path))
        return fail(error, "%s: a program is still writing this file; choose another name", path);
    if (!output_open(&output, path, OUTPUT_PROFILE, error))
        return false;
    sealed_write(profile, output.stream);
    return output_commit(&output, error);
}

static bool is_still(const char *path, const struct stat *before)
{
    struct stat now;
    return lstat(path, &now) == 0 && now.st_dev == before->st_dev && now.st_ino == before->st_ino;
}

/* If the name has moved on, another seal was quicker or a later run took it: that file stays. */
static bool replace(const struct profile *profile, const char *path, int fd,
                    const struct stat *status, struct error *error)
{
    struct output output;
    if (!is_still(path, status))
        return true;
    if (!output_open(&output, path, OUTPUT_PROFILE, error))
        return false;
    sealed_write(profile, output.stream);
    if (!output_flush(&output, error))
        return false;
    /* A new run takes the name under this lock, and holds it only for a moment. */
    for (int tries = 0; flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && tries < 100;
         tries++)
        usleep(1000);
    if (is_still(path, status))
        return output_commit(&output, error);
    output_abandon(&output);
    return true;
}

static bool has_ended(int fd, struct error *error)
{
    uint32_t pid;
    enum live_status status;
    if (!live_status(fd, &pid, &status, error))
        return false;
    if (status == LIVE_RUNNING && !pid)
        return fail(error,
                    "a process in another container, or on another host, is still recording");
    return status != LIVE_RUNNING ||
           fail(error,
                "process %" PRIu32
                " is still recording; for a sealed copy use: treeprof ctl %" PRIu32
                " snapshot FILE",
                pid, pid);
}

bool store_seal(const char *path, struct profile *contents, struct symbolizer *symbolizer,
                const struct live_ending *ending, struct error *error)
{
    struct source source;
    struct stat status;
    if (!open_source(path, O_NOFOLLOW | O_NONBLOCK, &source, &status, error))
        return false;
    struct file_header header = {0};
    struct profile own = {0}, *profile = contents ? contents : &own;
    bool done = S_ISREG(status.st_mode) ? source_header(&source, &header, error)
                                        : fail(error, "not a regular file");
    if (done && header.form == FILE_SEALED)
        done = contents ? sealed_read(contents, &source, &header, error)
                        : source_verify(&source, &header, error);
    else if (done)
        done = (ending || has_ended(source.fd, error)) &&
               read_live(profile, &source, symbolizer, ending, error);
    if (!done)
        name_file(path, error);
    else if (header.form == FILE_LIVE)
        done = replace(profile, path, source.fd, &status, error);
    close(source.fd); /* Open until now, so that no new file could take its inode number. */
    profile_free(&own);
    return done;
}
