#include "report/read/live/process.h"

#include "format/control.h"
#include "report/read/live/file.h"
#include "report/read/live/live.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static FILE *open_in_proc(uint32_t pid, uint32_t tid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", pid, tid, name);
    return fopen(path, "re");
}

/* The number after `label` on the first line that starts with it. */
static bool read_number(FILE *file, const char *label, uint64_t *number)
{
    char line[256];
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file))
        found = strncmp(line, label, strlen(label)) == 0;
    if (found)
        *number = strtoull(line + strlen(label), NULL, 10);
    if (file)
        fclose(file);
    return found;
}

bool process_thread_cpu(uint32_t pid, uint32_t tid, uint64_t *cpu_ns)
{
    return read_number(open_in_proc(pid, tid, "schedstat"), "", cpu_ns);
}

uint64_t process_peak_rss(uint32_t pid)
{
    uint64_t kibibytes = 0;
    read_number(open_in_proc(pid, pid, "status"), "VmHWM:", &kibibytes);
    return kibibytes * 1024;
}

struct live_clock_point process_clock_now(const struct live_process *process)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t ns = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    return (struct live_clock_point){process->clock == LIVE_CLOCK_COUNTER ? read_counter() : ns,
                                     ns};
}

/* Of any thread: once the first has ended, its own list is empty. NULL with errno. */
static FILE *open_mappings(uint32_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task", pid);
    DIR *threads = opendir(path);
    FILE *found = NULL;
    int cause = threads ? ESRCH : errno;
    for (struct dirent *entry; threads && !found && (entry = readdir(threads));) {
        uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        found = tid ? open_in_proc(pid, tid, "maps") : NULL;
        cause = tid && !found && errno == EACCES ? EACCES : cause;
        int first = found ? getc(found) : EOF;
        if (first != EOF) {
            ungetc(first, found);
        } else if (found) {
            fclose(found);
            found = NULL;
        }
    }
    if (threads)
        closedir(threads);
    errno = cause;
    return found;
}

struct mapping {
    uint64_t start, inode;
    char *line, *path;
    size_t line_size;
};

static bool next_shared_mapping(FILE *maps, struct mapping *mapping)
{
    while (getline(&mapping->line, &mapping->line_size, maps) > 0) {
        char *fields = strstr(mapping->line, " rw-s 00000000 ");
        char *after_device = fields ? strchr(fields + strlen(" rw-s 00000000 "), ' ') : NULL;
        if (!after_device)
            continue;
        mapping->start = strtoull(mapping->line, NULL, 16);
        mapping->inode = strtoull(after_device, &mapping->path, 10);
        mapping->path += strspn(mapping->path, " ");
        mapping->path[strcspn(mapping->path, "\n")] = '\0';
        return true;
    }
    return false;
}

static bool is_this_boot(const struct live_process *process)
{
    char boot_id[LIVE_BOOT_ID_SIZE] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file)
        return false;
    bool same = fgets(boot_id, sizeof boot_id, file) &&
                strncmp(boot_id, process->boot_id, sizeof boot_id) == 0;
    fclose(file);
    return same;
}

bool process_writes_to(const struct live_process *process, int fd)
{
    struct stat status;
    if (process->state != LIVE_PROCESS_RUNNING || !process->pid || process->pid > INT32_MAX ||
        !is_this_boot(process) || fstat(fd, &status) != 0)
        return false;
    FILE *maps = open_mappings(process->pid);
    if (!maps)
        return errno == EACCES; /* It has changed its user, or can't be traced. */
    struct mapping mapping = {0};
    bool found = false;
    while (!found && next_shared_mapping(maps, &mapping))
        found = mapping.inode == status.st_ino;
    free(mapping.line);
    fclose(maps);
    return found;
}

bool live_status(int fd, uint32_t *pid, enum live_status *status, struct error *error)
{
    struct live_file file;
    if (!live_file_map(&file, fd, PROT_READ, error))
        return false;
    *pid = file.process.pid;
    *status = process_writes_to(&file.process, fd) ? LIVE_RUNNING : LIVE_ENDED;
    live_file_unmap(&file);
    return true;
}

static bool is_live_file_of(const char *path, uint32_t pid)
{
    struct stat kind;
    int fd =
        stat(path, &kind) == 0 && S_ISREG(kind.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    uint32_t owner;
    enum live_status status;
    struct error ignored;
    bool is = fd >= 0 && live_status(fd, &owner, &status, &ignored) && owner == pid &&
              status == LIVE_RUNNING;
    if (fd >= 0)
        close(fd);
    return is;
}

/* A shell's $! names `treeprof run`, and stands for the program that it started. */
static uint32_t past_launcher(uint32_t pid)
{
    uint64_t child = 0;
    bool is_launcher = read_number(open_in_proc(pid, pid, "comm"), "treeprof\n", &child);
    return is_launcher && read_number(open_in_proc(pid, pid, "children"), "", &child) && child
               ? (uint32_t)child
               : pid;
}

char *live_find(uint32_t pid, struct error *error)
{
    pid = past_launcher(pid);
    FILE *maps = open_mappings(pid);
    if (!maps) {
        fail(error, "process %" PRIu32 ": %s", pid, strerror(errno == ENOENT ? ESRCH : errno));
        return NULL;
    }
    struct mapping mapping = {0};
    char *path = NULL;
    while (!path && next_shared_mapping(maps, &mapping))
        path = is_live_file_of(mapping.path, pid) ? copy_text(mapping.path) : NULL;
    free(mapping.line);
    fclose(maps);
    if (!path)
        fail(error,
             "process %" PRIu32 " has no profile: it is not run under treeprof, has made no "
             "instrumented call yet, or its file was removed",
             pid);
    return path;
}

static void give_order(struct live_file *file, enum control_order order)
{
    struct live_process *process = (struct live_process *)(file->bytes + file->process_offset);
    sigset_t all, old;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &old);
    control_lock(&process->control, live_sleep);
    control_command(process, order, process_clock_now(process).ticks);
    sigprocmask(SIG_SETMASK, &old, NULL);
}

bool live_command(const char *path, enum control_order order, struct error *error)
{
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail(error, "%s: %s", path, strerror(errno));
    struct live_file file;
    bool mapped = live_file_map(&file, fd, PROT_READ | PROT_WRITE, error);
    bool running = mapped && file.process_offset % 8 == 0 &&
                   file.record_sizes[LIVE_PROCESS] >= sizeof file.process &&
                   process_writes_to(&file.process, fd);
    if (running)
        give_order(&file, order);
    if (mapped)
        live_file_unmap(&file);
    close(fd);
    return running || fail(error, "%s: %s", path, mapped ? "its process has ended" : error->text);
}
