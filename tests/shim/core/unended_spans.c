/* Begins spans in a loop and never ends them. Notes the CPU time of that. */
#include "testing.h"
#include "treeprof.h"

LEAF(leaf)

static inline __attribute__((always_inline)) void inlined(void)
{
    TREEPROF_SPAN("scoped");
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    leaf();
    long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (long i = number(arguments[1]); i > 0; i--) {
        treeprof_span span = TREEPROF_BEGIN("never ended");
        (void)span;
        leaf();
        inlined();
    }
    note("cpu_ns", read_ns(CLOCK_THREAD_CPUTIME_ID) - start);
    return 0;
}
