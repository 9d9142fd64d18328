#include "shim/os/task.h"

#include "shim/os/text.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum {
    PATH_SIZE = 48
};

static const char *task_path(char buffer[PATH_SIZE], uint32_t tid, const char *name)
{
    struct builder path = builder_on(buffer, PATH_SIZE);
    builder_add(&path, tid ? "/proc/self/task/" : "/proc/thread-self");
    if (tid)
        builder_add_number(&path, tid);
    builder_add(&path, "/");
    builder_add(&path, name);
    return buffer;
}

int task_open(uint32_t tid, const char *name)
{
    char path[PATH_SIZE];
    return system_open(task_path(path, tid, name), O_RDONLY, 0);
}

size_t task_read(uint32_t tid, const char *name, char *text, size_t size)
{
    char path[PATH_SIZE];
    return system_read_file(task_path(path, tid, name), text, size);
}

/* The line is "running", or ends in the two registers. */
enum task_activity task_read_activity(int syscall_file, struct registers *registers)
{
    char line[256] = "";
    if (SYS(SYS_pread64, syscall_file, line, sizeof line - 1, 0) <= 0)
        return TASK_UNKNOWN;
    uintptr_t sp = 0, pc = 0;
    for (const char *at = line; *at;) {
        if (*at++ == 'x') {
            sp = pc;
            pc = text_read_number(&at, 16);
        }
    }
    *registers = (struct registers){{[REGISTER_PC] = pc, [REGISTER_SP] = sp}};
    return sp && pc ? TASK_BLOCKED : TASK_RUNNABLE;
}

/* The line has CPU time, run-queue time and time slices. A kernel that keeps none shows zeros. */
bool task_read_queue_ns(int schedstat, uint64_t *queue_ns)
{
    char line[72] = "";
    if (SYS(SYS_pread64, schedstat, line, sizeof line - 1, 0) <= 0)
        return false;
    const char *at = line;
    uint64_t fields[3];
    for (size_t i = 0; i < 3; i++) {
        fields[i] = text_read_number(&at, 10);
        at += *at == ' ';
    }
    *queue_ns = fields[1];
    return fields[2] > 0;
}

static bool find_in_status(const char *status, const char *key, uint64_t *number)
{
    for (const char *at = status; *at; at++) {
        const char *value = text_after(at, key);
        while (value && (*value == ' ' || *value == '\t'))
            value++;
        if (value) {
            *number = text_read_number(&value, 10);
            return true;
        }
    }
    return false;
}

/* prctl comes last, as filters forbid it more often than they forbid reading a file. */
uint64_t task_count_seccomp_filters(void)
{
    enum {
        STATUS_SIZE = 16384 /* Mapped, as the stack may be small. */
    };
    uint64_t count = 0;
    char *status = system_map(STATUS_SIZE);
    bool is_known = status && task_read(0, "status", status, STATUS_SIZE) &&
                    find_in_status(status, "\nSeccomp_filters:", &count);
    if (status)
        system_unmap(status, STATUS_SIZE);
    return is_known ? count : SYS(SYS_prctl, PR_GET_SECCOMP) > 0;
}

/* Not ru_maxrss alone, which keeps the peak of whatever ran here before exec. */
uint64_t peak_rss_bytes(void)
{
    char status[2048];
    system_read_file("/proc/self/status", status, sizeof status);
    uint64_t kib;
    if (find_in_status(status, "VmHWM:", &kib))
        return kib * 1024;
    struct rusage usage = {0};
    SYS(SYS_getrusage, RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * 1024;
}
