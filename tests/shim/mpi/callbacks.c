/* For one rank. MPI calls back into the program, which calls MPI again or jumps out. */
#include "testing.h"

#include <mpi.h>
#include <setjmp.h>

static jmp_buf escape;

static void jump_out(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(escape, 1);
}

static int clean_up(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    usleep(50000);
    return MPI_Barrier(comm);
}

static NOINLINE void after_the_jump(void)
{
    REQUIRE(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS);
}

/* Also a library's entry point. */
int main(void)
{
    MPI_Errhandler handler;
    int key;
    MPI_Init(NULL, NULL);
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(escape))
        MPI_Send(&key, 1, MPI_INT, 7, 0, MPI_COMM_WORLD);
    after_the_jump();
    MPI_Bcast(&key, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Finalize();
    return 0;
}
