#include "shim/os/task.h"

#include "shim/os/text.h"

enum {
    LINE_SIZE = 256
};

static size_t read_task_file(uint32_t tid, const char *name, char line[LINE_SIZE])
{
    char path[64];
    struct builder builder = builder_on(path, sizeof path);
    builder_add(&builder, "/proc/self/task/");
    builder_add_number(&builder, tid);
    builder_add(&builder, name);
    return system_read_file(path, line, LINE_SIZE);
}

bool task_files_exist(void)
{
    char line[LINE_SIZE];
    return read_task_file((uint32_t)SYS(SYS_gettid), "/syscall", line) > 0;
}

/* The line is "running", or ends in the two registers. */
bool task_blocked_at(uint32_t tid, struct registers *registers)
{
    char line[LINE_SIZE];
    if (!read_task_file(tid, "/syscall", line))
        return false;
    uintptr_t sp = 0, pc = 0;
    for (const char *at = line; *at;) {
        if (*at++ == 'x') {
            sp = pc;
            pc = text_read_number(&at, 16);
        }
    }
    *registers = (struct registers){{[REGISTER_PC] = pc, [REGISTER_SP] = sp}};
    return sp && pc;
}

uint64_t task_queue_ns(uint32_t tid)
{
    char line[LINE_SIZE];
    const char *at = line;
    if (!read_task_file(tid, "/schedstat", line))
        return 0;
    text_read_number(&at, 10); /* CPU time. */
    return *at++ == ' ' ? text_read_number(&at, 10) : 0;
}
