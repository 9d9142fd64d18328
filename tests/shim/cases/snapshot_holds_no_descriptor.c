/*
 * A pipe that another thread closes while a snapshot is being sealed is closed at once.
 *
 * native: yes
 * tree:
 *   main
 */
#include "testing.h"
#include "treeprof.h"

#include <stdatomic.h>

enum {
    WRITING_END = 100
};

static int ends[2];
static atomic_bool written;
static ssize_t bytes_read;

static UNTRACED long first_child(long pid)
{
    char text[64];
    snprintf(text, sizeof text, "/proc/%ld/task/%ld/children", pid, pid);
    int file = open(text, O_RDONLY);
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return number(text);
}

/* The grandchild exists, and has closed what it inherited. */
static UNTRACED bool is_sealing(void)
{
    char path[64];
    long sealer = first_child(first_child(getpid()));
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", sealer, WRITING_END);
    return sealer && access(path, F_OK) != 0;
}

static UNTRACED void *close_meanwhile(void *unused)
{
    while (!written && !is_sealing())
        continue;
    char byte;
    close(WRITING_END);
    bytes_read = read(ends[0], &byte, 1);
    return unused;
}

int main(void)
{
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    REQUIRE(dup2(ends[1], WRITING_END) == WRITING_END && close(ends[1]) == 0);
    pthread_t thread = start_thread(close_meanwhile, NULL);
    treeprof_snapshot("snapshot");
    written = true;
    REQUIRE(pthread_join(thread, NULL) == 0);
    printf("%zd\n", bytes_read);
    return 0;
}
