/* For one rank, paused. Starts recording late, and is killed in a receive that has no sender. */
#include "testing.h"
#include "treeprof.h"

#include <mpi.h>
#include <sys/time.h>

int main(void)
{
    int token;
    MPI_Init(NULL, NULL);
    usleep(300000);
    treeprof_start();
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 400000}, NULL);
    return MPI_Recv(&token, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
