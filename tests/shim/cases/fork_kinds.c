/*
 * After fork, _Fork and the bare system call, the child has a file of its own. It keeps its path,
 * but none of the parent's counts, time or other threads.
 *
 * native: yes
 * tree:
 *   --- process
 *   --- thread
 *   main
 *     before
 *     spawn x3
 *     after
 *   --- thread
 *   busy
 *     tick x1+
 *   --- process
 *   main x0
 *     spawn x0
 *       in_child
 *     child_returned
 *   --- process
 *   main x0
 *     spawn x0
 *       in_child
 *     child_returned
 *   --- process
 *   main x0
 *     spawn x0
 *       in_child
 *     child_returned
 * check: not timed or sorted(node.self_cpu_ns for node in profile.find_all("main"))[2] < 20 * ms
 */
#include "testing.h"

#include <signal.h>
#include <sys/syscall.h>

static volatile int ticked;

LEAF(before)
LEAF(after)
LEAF(tick)
LEAF(in_child)
LEAF(child_returned)

static void *busy(void *unused)
{
    for (;;) {
        tick();
        ticked = 1;
    }
    return unused;
}

static pid_t spawn(int kind)
{
    pid_t child = kind == 0   ? fork()
                  : kind == 1 ? _Fork()
                              : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        in_child();
    return child;
}

int main(void)
{
    before();
    spin_ms(25);
    start_thread(busy, NULL);
    while (!ticked)
        sleep_ms(1);
    for (int kind = 0; kind < 3; kind++) {
        pid_t child = spawn(kind);
        if (child == 0) {
            child_returned();
            return 0;
        }
        await_success(child);
    }
    after();
    return 0;
}
