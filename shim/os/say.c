#include "shim/os/say.h"

#include "shim/os/system.h"
#include "shim/os/text.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

enum {
    MESSAGE_SIZE = 8192
};

#define PREFIX "treeprof: "

static struct stat first_stderr;

void say_remember_stderr(void)
{
    SYS(SYS_fstat, 2, &first_stderr);
}

bool stderr_is_terminal(void)
{
    struct winsize size;
    return SYS(SYS_ioctl, 2, TIOCGWINSZ, &size) == 0;
}

/* A program that closed stderr may have opened its data as descriptor 2. */
static bool stderr_is_unchanged(void)
{
    struct stat now;
    return SYS(SYS_fstat, 2, &now) == 0 && now.st_ino == first_stderr.st_ino &&
           now.st_dev == first_stderr.st_dev;
}

void say_bytes(const char *bytes, size_t length)
{
    if (!stderr_is_unchanged())
        return;
    uint64_t mask = signals_block();
    long result = system_write_all(2, bytes, length);
    if (result == -EPIPE || result == -EFBIG) {
        uint64_t raised = 1ULL << ((result == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);
        SYS(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
    }
    signals_restore(mask);
}

void say_and_keep(const char *first, const char *second, const char *third,
                  void (*keep)(const char *line))
{
    /* Many messages are about a lack of memory. */
    static char last_resort[MESSAGE_SIZE];
    static uint32_t last_resort_lock;
    char *mapped = system_map(MESSAGE_SIZE), *buffer = mapped ? mapped : last_resort;
    if (!mapped && !lock_within(&last_resort_lock, 100))
        return;
    struct builder line = builder_on(buffer, MESSAGE_SIZE - 1);
    builder_add(&line, PREFIX);
    builder_add(&line, first);
    builder_add(&line, second);
    builder_add(&line, third);
    for (size_t i = 0; i < line.length; i++)
        if ((unsigned char)buffer[i] < ' ')
            buffer[i] = '?';
    if (keep)
        keep(buffer + strlen(PREFIX));
    buffer[line.length] = '\n';
    say_bytes(buffer, line.length + 1);
    if (mapped)
        system_unmap(mapped, MESSAGE_SIZE);
    else
        unlock(&last_resort_lock);
}

void say(const char *first, const char *second, const char *third)
{
    say_and_keep(first, second, third, NULL);
}

const char *describe_error(long negative_errno)
{
    const char *description = strerrordesc_np((int)-negative_errno);
    return description ? description : "unknown error";
}
