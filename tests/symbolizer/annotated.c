/* Hot tiny functions, some of whose names are part of others'. */
#include <treeprof.h>

static volatile long sink;

static void add(void)
{
    sink++;
}

static void add_once(void)
{
    sink++;
}

static void step(void)
{
    sink++;
}

static void step_counted(void)
{
    TREEPROF_COUNT("steps", 1);
}

static void tag(long n)
{
    TREEPROF_TAG(n & 1);
}

static void turn(void)
{
    sink++;
}

static void turn_with_span(void)
{
    TREEPROF_SPAN("span");
}

static void ma(void)
{
    sink++;
}

int main(void)
{
    add_once();
    step_counted();
    turn_with_span();
    for (long i = 0; i < 200000; i++) {
        add();
        step();
        tag(i);
        turn();
        ma();
    }
    return 0;
}
