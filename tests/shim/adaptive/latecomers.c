/* A thread and a child that first call some inlined functions after main has had them retired. */
#include "testing.h"

#include <treeprof.h>

static volatile int goes_on;

LEAF(kept_leaf)

static void inner(void)
{
    if (goes_on)
        kept_leaf();
}

static void middle(void)
{
    inner();
}

static NOINLINE void outer(void)
{
    middle();
}

static NOINLINE void kept_entry(void)
{
    outer();
}

static UNTRACED int print_function(const struct treeprof_node *node, void *unused)
{
    if (strcmp(node->kind, "function") == 0)
        puts(node->name);
    return unused != NULL;
}

static UNTRACED void *visit_own_tree(void *unused)
{
    kept_entry();
    REQUIRE(treeprof_visit(print_function, NULL) == 0);
    return unused;
}

static NOINLINE void kept_child(void)
{
    kept_entry();
    exit(0);
}

int main(void)
{
    for (int i = 0; i < 1000000; i++)
        outer();
    goes_on = 1;
    pid_t child = fork();
    if (child == 0)
        kept_child();
    await_success(child);
    run_thread(visit_own_tree, NULL);
    return 0;
}
