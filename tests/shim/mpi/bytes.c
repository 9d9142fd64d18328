/*
 * For three ranks. Makes each kind of call, and lists in calls.RANK its line, its text and the
 * bytes that it should count. Arguments that mean nothing on a rank are invalid there.
 */
#include "testing.h"

#include <mpi.h>

#define CALL(bytes, call) (REQUIRE((call) == MPI_SUCCESS), list(__LINE__, #call, (long)(bytes)))
#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL
#define IGNORE MPI_STATUS_IGNORE

static int rank, next, previous;
static int in[1000], out[1000];
static const int counts[] = {1, 2, 3}, places[] = {0, 10, 20};
static MPI_Request requests[2];
static MPI_Status status, statuses[2];
static FILE *listing;

static UNTRACED void list(int line, const char *call, long bytes)
{
    fprintf(listing, "%.*s %d %ld\n", (int)strcspn(call, "("), call, line, bytes);
}

static NOINLINE void messages(void)
{
    MPI_Datatype sparse;
    MPI_Type_vector(3, 1, 5, MPI_INT, &sparse);
    MPI_Type_commit(&sparse);
    for (int i = 1; i <= 3; i++) {
        CALL(40 * i, MPI_Isend(out, 10 * i, MPI_INT, next, 0, WORLD, requests));
        CALL(40 * i, MPI_Recv(in, 1000, MPI_INT, previous, 0, WORLD, IGNORE));
        CALL(0, MPI_Wait(requests, IGNORE));
    }
    CALL(24, MPI_Irecv(in, 6, MPI_INT, previous, 1, WORLD, requests));
    CALL(24, MPI_Ssend(out, 2, sparse, next, 1, WORLD));
    CALL(0, MPI_Waitall(1, requests, statuses));
    CALL(0, MPI_Send(out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD));
    CALL(0, MPI_Recv(in, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status));
    CALL(56, MPI_Sendrecv(out, 7, MPI_INT, next, 2, in, 99, MPI_INT, previous, 2, WORLD, &status));
    REQUIRE(status.MPI_SOURCE == previous && status.MPI_TAG == 2);
    CALL(32, MPI_Sendrecv_replace(in, 4, MPI_INT, next, 3, previous, 3, WORLD, IGNORE));

    MPI_Message message;
    CALL(5, MPI_Issend(out, 5, MPI_CHAR, next, 4, WORLD, requests));
    CALL(0, MPI_Mprobe(previous, 4, WORLD, &message, IGNORE));
    CALL(5, MPI_Mrecv(in, 50, MPI_CHAR, &message, IGNORE));
    CALL(0, MPI_Wait(requests, IGNORE));
#if MPI_VERSION >= 4
    CALL(8, MPI_Isend_c(out, 2, MPI_INT, next, 5, WORLD, requests));
    CALL(8, MPI_Recv_c(in, 9, MPI_INT, previous, 5, WORLD, IGNORE));
    CALL(0, MPI_Wait(requests, IGNORE));
    const MPI_Count large_counts[] = {1, 2, 3};
    CALL(24, MPI_Reduce_scatter_c(out, in, large_counts, MPI_INT, MPI_SUM, WORLD));
#endif
}

static NOINLINE void persistent(void)
{
    for (int size = 1; size <= 2; size++) {
        CALL(0, MPI_Recv_init(in, size, MPI_DOUBLE, previous, 0, WORLD, &requests[0]));
        CALL(0, MPI_Send_init(out, size, MPI_DOUBLE, next, 0, WORLD, &requests[1]));
        CALL(16 * size, MPI_Startall(2, requests));
        CALL(0, MPI_Waitall(2, requests, statuses));
        for (int i = 0; i < 2; i++)
            CALL(8 * size, MPI_Start(&requests[i]));
        CALL(0, MPI_Waitall(2, requests, statuses));
        for (int i = 0; i < 2; i++)
            CALL(0, MPI_Request_free(&requests[i]));
    }
}

static NOINLINE void collectives(void)
{
    int own = counts[rank], owns[] = {own, own, own}, twos[] = {2, 2, 2};
    void *sent = rank == 1 ? MPI_IN_PLACE : out, *kept = rank == 1 ? MPI_IN_PLACE : in;
    MPI_Datatype leaf = rank == 1 ? NO_TYPE : MPI_INT, root = rank == 1 ? MPI_INT : NO_TYPE;
    MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT};
    const int offsets[] = {0, 40, 80};
    CALL(400, MPI_Bcast(in, 100, MPI_INT, 1, WORLD));
    CALL(12, MPI_Reduce(sent, in, 3, MPI_INT, MPI_SUM, 1, WORLD));
    CALL(20, MPI_Allreduce(MPI_IN_PLACE, in, 5, MPI_INT, MPI_MAX, WORLD));
    CALL(8, MPI_Scan(out, in, 2, MPI_INT, MPI_SUM, WORLD));
    CALL(24, MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD));
    CALL(24, MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD));
    CALL(16, MPI_Gather(sent, 4, leaf, in, 4, root, 1, WORLD));
    CALL(4 * own, MPI_Gatherv(sent, own, leaf, in, counts, places, root, 1, WORLD));
    CALL(16, MPI_Scatter(out, 4, root, kept, 4, leaf, 1, WORLD));
    CALL(4 * own, MPI_Scatterv(out, counts, places, root, kept, own, leaf, 1, WORLD));
    CALL(12, MPI_Allgather(MPI_IN_PLACE, 1, NO_TYPE, in, 3, MPI_INT, WORLD));
    CALL(4 * own, MPI_Allgatherv(MPI_IN_PLACE, 1, NO_TYPE, in, counts, places, MPI_INT, WORLD));
    CALL(60, MPI_Alltoall(out, 5, MPI_INT, in, 5, MPI_INT, WORLD));
    CALL(24, MPI_Alltoallv(out, counts, places, MPI_INT, in, owns, places, MPI_INT, WORLD));
    CALL(24, MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, twos, places, MPI_INT, WORLD));
    CALL(24, MPI_Alltoallw(out, counts, offsets, types, in, owns, offsets, types, WORLD));
    CALL(28, MPI_Iallreduce(out, in, 7, MPI_INT, MPI_SUM, WORLD, requests));
    CALL(0, MPI_Wait(requests, IGNORE));
}

static NOINLINE void other_communicators(void)
{
    MPI_Comm ring, half, between;
    int three = 3, is_periodic = 1;
    CALL(0, MPI_Cart_create(WORLD, 1, &three, &is_periodic, 0, &ring));
    CALL(24, MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, ring));
    CALL(0, MPI_Comm_split(WORLD, rank == 2, 0, &half));
    CALL(0, MPI_Intercomm_create(half, 0, WORLD, rank == 2 ? 0 : 2, 9, &between));
    int root = (int[]){MPI_ROOT, MPI_PROC_NULL, 0}[rank];
    MPI_Datatype sent = rank == 2 ? MPI_INT : NO_TYPE;
    CALL(rank == 1 ? 0 : 8, MPI_Bcast(in, 2, MPI_INT, root, between));
    CALL(rank == 2 ? 8 : 0, MPI_Gather(out, 2, sent, in, 2, MPI_INT, root, between));
    CALL(rank == 2 ? 8 : 4, MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, between));
}

static NOINLINE void windows(void)
{
    MPI_Win window;
    int *memory;
    CALL(0, MPI_Win_allocate(400, 4, MPI_INFO_NULL, WORLD, &memory, &window));
    CALL(0, MPI_Win_fence(0, window));
    CALL(12, MPI_Put(out, 3, MPI_INT, next, 0, 3, MPI_INT, window));
    CALL(4, MPI_Fetch_and_op(out, in, MPI_INT, next, 10, MPI_SUM, window));
    MPI_Datatype type = MPI_INT;
    CALL(8, MPI_Get_accumulate(out, 2, type, in + 5, 2, type, next, 20, 2, type, MPI_SUM, window));
    CALL(0, MPI_Win_fence(0, window));
    CALL(0, MPI_Win_free(&window));
}

/* MPI's file functions call its others. */
static NOINLINE void files(void)
{
    MPI_File file;
    CALL(0, MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    CALL(40, MPI_File_write_at_all(file, 40 * rank, out, 10, MPI_INT, IGNORE));
    CALL(0, MPI_File_sync(file));
    CALL(0, MPI_Barrier(WORLD));
    CALL(20, MPI_File_read_at(file, 100, in, 50, MPI_INT, IGNORE));
    CALL(0, MPI_File_close(&file));
}

static NOINLINE void mistake(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    int class, line = (MPI_Error_class(MPI_Send(out, 1, NO_TYPE, 0, 0, WORLD), &class), __LINE__);
    list(line, "MPI_Send", 0);
    REQUIRE(class == MPI_ERR_TYPE);
}

int main(int argc, char **argv)
{
    char name[20];
    int line = (MPI_Init(&argc, &argv), __LINE__);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 3;
    previous = (rank + 2) % 3;
    snprintf(name, sizeof name, "calls.%d", rank);
    listing = fopen(name, "w");
    list(line, "MPI_Init", 0);
    messages();
    persistent();
    collectives();
    other_communicators();
    windows();
    files();
    mistake();
    CALL(0, MPI_Finalize());
    return 0;
}
