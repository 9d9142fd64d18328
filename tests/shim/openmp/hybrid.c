/* Two ranks of two threads. In a region, one thread of rank 0 waits for rank 1. */
#include "testing.h"

#include <mpi.h>

static NOINLINE void exchange(int rank)
{
    int sum = 0;
#pragma omp parallel num_threads(2)
    {
#pragma omp single
        {
            sleep_ms(rank * 50L);
#pragma omp task shared(sum)
            MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        }
    }
    REQUIRE(sum == 1);
}

int main(int count, char **arguments)
{
    int level, rank;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    exchange(rank);
    return MPI_Finalize();
}
