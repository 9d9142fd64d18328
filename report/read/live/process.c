#include "report/read/live/process.h"

#include "base/text.h"
#include "format/control.h"
#include "format/writer_lock.h"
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

enum {
    LINE_SIZE = 256
};

static FILE *open_in_proc(uint32_t pid, uint32_t tid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", pid, tid, name);
    return fopen(path, "re");
}

/* Finds the first line that starts with `label`, and closes the file. */
static bool read_line(FILE *file, const char *label, char line[LINE_SIZE])
{
    bool found = false;
    while (file && !found && fgets(line, LINE_SIZE, file))
        found = strncmp(line, label, strlen(label)) == 0;
    if (file)
        fclose(file);
    return found;
}

static bool read_number(FILE *file, const char *label, uint64_t *number)
{
    char line[LINE_SIZE];
    bool found = read_line(file, label, line);
    if (found)
        *number = strtoull(line + strlen(label), NULL, 10);
    return found;
}

/* The ID by which a thread knows itself: the last of those that it has in nested namespaces. */
static uint32_t own_tid(uint32_t pid, uint32_t tid)
{
    char line[LINE_SIZE];
    const char *last =
        read_line(open_in_proc(pid, tid, "status"), "NSpid:", line) ? strrchr(line, '\t') : NULL;
    return last ? (uint32_t)strtoul(last, NULL, 10) : tid;
}

/* The next PID or TID in a folder of /proc, or 0. */
static uint32_t next_id(DIR *folder)
{
    uint32_t id = 0;
    for (struct dirent *entry; folder && !id && (entry = readdir(folder));)
        id = (uint32_t)strtoul(entry->d_name, NULL, 10);
    return id;
}

static DIR *open_threads(uint32_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task", pid);
    return opendir(path);
}

void process_list_threads(struct live_writer *writer)
{
    /* In our own namespace the list stays empty, as the IDs are the same. */
    if (!writer->pid || !writer->is_in_other_namespace)
        return;
    DIR *threads = open_threads(writer->pid);
    for (uint32_t tid; (tid = next_id(threads));)
        *ARRAY_ADD(writer->tids) = (struct tid_pair){own_tid(writer->pid, tid), tid};
    if (threads)
        closedir(threads);
}

bool process_thread_cpu(const struct live_writer *writer, uint32_t tid, uint64_t *cpu_ns)
{
    uint32_t ours = writer->is_in_other_namespace ? 0 : tid;
    ARRAY_EACH(pair, writer->tids)
        ours = pair->own == tid ? pair->ours : ours;
    return read_number(open_in_proc(writer->pid, ours, "schedstat"), "", cpu_ns);
}

uint64_t process_peak_rss(uint32_t pid)
{
    uint64_t kibibytes = 0;
    read_number(open_in_proc(pid, pid, "status"), "VmHWM:", &kibibytes);
    return kibibytes * 1024;
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct live_clock_point process_clock_now(const struct live_process *process)
{
    uint64_t ns = read_clock(CLOCK_MONOTONIC);
    return (struct live_clock_point){process->clock == LIVE_CLOCK_COUNTER ? read_counter() : ns,
                                     ns};
}

/* Of any thread: once the first has ended, its own list is empty. NULL with errno. */
static FILE *open_mappings(uint32_t pid)
{
    DIR *threads = open_threads(pid);
    FILE *found = NULL;
    int cause = threads ? ESRCH : errno;
    for (uint32_t tid; !found && (tid = next_id(threads));) {
        found = open_in_proc(pid, tid, "maps");
        cause = !found && errno == EACCES ? EACCES : cause;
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

/* Also if that is unknown. */
static bool is_in_our_namespace(const struct live_process *process)
{
    struct stat ours;
    return !process->pid_namespace || stat("/proc/self/ns/pid", &ours) != 0 ||
           ours.st_ino == process->pid_namespace;
}

static bool is_locked(int fd)
{
    struct flock lock = writer_lock(F_RDLCK);
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* Whether our process `pid` is the one in the file. `if_hidden` if its mappings can't be read. */
static bool is_writer(uint32_t pid, const struct live_process *process, ino_t inode, bool if_hidden)
{
    if (own_tid(pid, pid) != process->pid)
        return false;
    FILE *maps = open_mappings(pid);
    if (!maps)
        return errno == EACCES && if_hidden;
    struct mapping mapping = {0};
    bool found = false;
    while (!found && next_shared_mapping(maps, &mapping))
        found = mapping.inode == inode;
    free(mapping.line);
    fclose(maps);
    return found;
}

static uint32_t find_pid(const struct live_process *process, ino_t inode, bool is_this_host)
{
    /* Its mappings are hidden if it has changed its user, or can't be traced. */
    bool is_near = is_this_host && is_in_our_namespace(process);
    if (is_writer(process->pid, process, inode, is_near))
        return process->pid;
    DIR *all = is_near && !process->is_locked ? NULL : opendir("/proc");
    uint32_t pid = next_id(all);
    while (pid && !is_writer(pid, process, inode, false))
        pid = next_id(all);
    if (all)
        closedir(all);
    return pid;
}

struct live_writer process_find_writer(const struct live_process *process, int fd)
{
    struct stat status;
    if (process->state != LIVE_PROCESS_RUNNING || fstat(fd, &status) != 0)
        return (struct live_writer){0};
    bool locked = is_locked(fd);
    if (!locked && (process->is_locked || process->ending))
        return (struct live_writer){0};
    /* A process with no /proc knows neither its boot nor its namespace. */
    bool is_this_host = is_this_boot(process);
    uint32_t pid =
        is_this_host || !process->boot_id[0] ? find_pid(process, status.st_ino, is_this_host) : 0;
    return (struct live_writer){.is_running = locked || pid,
                                .is_on_this_host = pid || (locked && is_this_host),
                                .is_in_other_namespace =
                                    pid != process->pid || !is_in_our_namespace(process),
                                .pid = pid};
}

bool live_status(int fd, uint32_t *pid, enum live_status *status, struct error *error)
{
    struct live_file file;
    if (!live_file_map(&file, fd, PROT_READ, error))
        return false;
    struct live_writer writer = process_find_writer(&file.process, fd);
    *pid = !writer.is_running && is_in_our_namespace(&file.process) ? file.process.pid : writer.pid;
    *status = writer.is_running ? LIVE_RUNNING : LIVE_ENDED;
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

/*
 * Our name for a path in the process's mappings, if that is its live file. A container's file is
 * named through a descriptor of its folder, left open, as /proc/PID/root goes when the process
 * does.
 */
static char *reach_live_file(const char *path, uint32_t pid)
{
    if (is_live_file_of(path, pid))
        return copy_text(path);
    const char *name = path_base(path);
    char *folder = format_text("/proc/%" PRIu32 "/root%.*s", pid, (int)(name - path), path);
    int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    free(folder);
    if (fd < 0)
        return NULL;
    char *reached = format_text("/proc/self/fd/%d/%s", fd, name);
    if (is_live_file_of(reached, pid))
        return reached;
    free(reached);
    close(fd);
    return NULL;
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
        path = reach_live_file(mapping.path, pid);
    free(mapping.line);
    fclose(maps);
    if (!path)
        fail(error,
             "process %" PRIu32 " has no profile: it is not run under treeprof, has made no "
             "instrumented call yet, or its file was removed",
             pid);
    return path;
}

struct cpu_time process_cpu_time(uint32_t pid)
{
    return pid ? cpu_time_read(pid, read_clock) : (struct cpu_time){0};
}

static void give_order(struct live_file *file, uint32_t pid, enum control_order order)
{
    struct live_process *process = (struct live_process *)(file->bytes + file->process_offset);
    sigset_t all, old;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &old);
    control_lock(&process->control, live_sleep);
    if (file->record_sizes[LIVE_PROCESS] >=
        offsetof(struct live_process, cpu) + sizeof process->cpu)
        control_account_cpu(process, order, process_cpu_time(pid));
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
    struct live_writer writer = {0};
    if (mapped && file.process_offset % 8 == 0 &&
        file.record_sizes[LIVE_PROCESS] >= offsetof(struct live_process, boot_id))
        writer = process_find_writer(&file.process, fd);
    bool running = writer.is_on_this_host;
    if (running)
        give_order(&file, writer.pid, order);
    if (mapped)
        live_file_unmap(&file);
    close(fd);
    return running || fail(error, "%s: %s", path, mapped ? "its process has ended" : error->text);
}
