/*
 * For three ranks. Rank 2 comes late to a barrier, and rank 0 is late to send to rank 1. Each rank
 * writes its own measure of the two calls to times.RANK.
 */
#include "testing.h"

#include <mpi.h>

#define TIMED(sum, call) \
    ((sum) -= read_ns(CLOCK_MONOTONIC), call, (sum) += read_ns(CLOCK_MONOTONIC))

static int rank;
static long barrier_ns, receive_ns;

static NOINLINE void meet(void)
{
    if (rank == 2)
        usleep(200000);
    TIMED(barrier_ns, MPI_Barrier(MPI_COMM_WORLD));
}

static NOINLINE void pass(void)
{
    int token = 0;
    if (rank == 0) {
        usleep(200000);
        MPI_Send(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else if (rank == 1) {
        TIMED(receive_ns, MPI_Recv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    }
    __asm__ volatile(""); /* No tail call. */
}

int main(int argc, char **argv)
{
    char name[20];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 2; round++)
        meet();
    pass();
    MPI_Finalize();
    snprintf(name, sizeof name, "times.%d", rank);
    fprintf(fopen(name, "w"), "%ld %ld\n", barrier_ns, receive_ns);
    return 0;
}
