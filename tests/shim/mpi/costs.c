/*
 * For one rank. Prints the nanoseconds of CPU time for an empty instrumented function, a barrier
 * and a reduction, which all return at once. They take turns, as the machine's speed may change.
 */
#include "testing.h"

#include <limits.h>
#include <mpi.h>

enum {
    ROUNDS = 2000
};

LEAF(leaf)

static NOINLINE void run(int kind)
{
    double sum = 0;
    for (int i = 0; i < ROUNDS; i++) {
        if (kind == 0)
            leaf();
        else if (kind == 1)
            MPI_Barrier(MPI_COMM_WORLD);
        else
            MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

int main(void)
{
    long best[] = {LONG_MAX, LONG_MAX, LONG_MAX};
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 3 * 100; i++) {
        long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
        run(i % 3);
        long ns = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
        best[i % 3] = ns < best[i % 3] ? ns : best[i % 3];
    }
    for (int kind = 0; kind < 3; kind++)
        printf("%f\n", (double)best[kind] / ROUNDS);
    return MPI_Finalize();
}
