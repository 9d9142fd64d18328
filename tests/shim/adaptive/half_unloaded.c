/*
 * Has a library's functions retired, and unmaps its header. The loader still lists it, as it does
 * for a moment within dlclose. Then another thread visits its tree, and a child makes a call.
 */
#include "testing.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <treeprof.h>

LEAF(in_child)

static UNTRACED int print_name(const struct treeprof_node *node, void *unused)
{
    dprintf(STDOUT_FILENO, "%s\n", node->name);
    return unused != NULL;
}

static void *visits(void *unused)
{
    REQUIRE(treeprof_visit(print_name, NULL) == 0);
    return unused;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    void *run = dlsym(dlopen(argv[1], RTLD_NOW), "run");
    for (int i = 0; i < 400000; i++)
        ((int (*)(void))run)();
    Dl_info library;
    REQUIRE(dladdr(run, &library));
    REQUIRE(munmap(library.dli_fbase, (size_t)getpagesize()) == 0);
    run_thread(visits, NULL);
    pid_t child = fork();
    if (child == 0)
        in_child();
    else
        await_success(child);
    _exit(0);
}
