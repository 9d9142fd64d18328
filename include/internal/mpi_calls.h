/* The functions that --with mpi records, and what libtreeprof-mpi.so tells the shim of them. */
#ifndef INTERNAL_MPI_CALLS_H
#define INTERNAL_MPI_CALLS_H

#include "internal/wrappers.h"

/* How a call waits for other ranks. */
enum mpi_waits {
    WAITS_NEVER,
    WAITS_FOR_SOME,
    WAITS_FOR_ALL,     /* It returns on no rank before the last has come. */
    WAITS_TO_COMPLETE, /* For data that earlier calls have counted. */
    WAITS_AND_WORKS    /* A collective whose own work may take any time. */
};

/*
 * X(C name, Fortran name, arguments in C, strings among them, enum mpi_waits,
 *   enum byte_rule of shim/preload/mpi/mpi.h)
 * Those of the first table also have forms with 64-bit counts, and with Fortran's descriptors.
 */
#define MPI_BUFFER_TABLE(X)                                                            \
    X(Send, send, 6, 0, FOR_SOME, MESSAGE)                                             \
    X(Ssend, ssend, 6, 0, FOR_SOME, MESSAGE)                                           \
    X(Rsend, rsend, 6, 0, FOR_SOME, MESSAGE)                                           \
    X(Bsend, bsend, 6, 0, NEVER, MESSAGE)                                              \
    X(Isend, isend, 7, 0, NEVER, MESSAGE)                                              \
    X(Issend, issend, 7, 0, NEVER, MESSAGE)                                            \
    X(Irsend, irsend, 7, 0, NEVER, MESSAGE)                                            \
    X(Ibsend, ibsend, 7, 0, NEVER, MESSAGE)                                            \
    X(Irecv, irecv, 7, 0, NEVER, MESSAGE)                                              \
    X(Recv, recv, 7, 0, FOR_SOME, RECEIVED)                                            \
    X(Mrecv, mrecv, 5, 0, FOR_SOME, RECEIVED)                                          \
    X(Imrecv, imrecv, 5, 0, NEVER, COUNT_AT_1)                                         \
    X(Sendrecv, sendrecv, 12, 0, FOR_SOME, EXCHANGED)                                  \
    X(Sendrecv_replace, sendrecv_replace, 9, 0, FOR_SOME, EXCHANGED)                   \
    X(Isendrecv, isendrecv, 12, 0, NEVER, TWO_MESSAGES)                                \
    X(Isendrecv_replace, isendrecv_replace, 9, 0, NEVER, TWO_WAYS)                     \
    X(Send_init, send_init, 7, 0, NEVER, PERSISTENT)                                   \
    X(Ssend_init, ssend_init, 7, 0, NEVER, PERSISTENT)                                 \
    X(Rsend_init, rsend_init, 7, 0, NEVER, PERSISTENT)                                 \
    X(Bsend_init, bsend_init, 7, 0, NEVER, PERSISTENT)                                 \
    X(Recv_init, recv_init, 7, 0, NEVER, PERSISTENT)                                   \
    X(Bcast, bcast, 5, 0, FOR_SOME, MESSAGE)                                           \
    X(Ibcast, ibcast, 6, 0, NEVER, MESSAGE)                                            \
    X(Reduce, reduce, 7, 0, FOR_SOME, REDUCE)                                          \
    X(Ireduce, ireduce, 8, 0, NEVER, REDUCE)                                           \
    X(Allreduce, allreduce, 6, 0, FOR_ALL, COUNT_AT_2)                                 \
    X(Iallreduce, iallreduce, 7, 0, NEVER, COUNT_AT_2)                                 \
    X(Scan, scan, 6, 0, FOR_SOME, COUNT_AT_2)                                          \
    X(Iscan, iscan, 7, 0, NEVER, COUNT_AT_2)                                           \
    X(Exscan, exscan, 6, 0, FOR_SOME, COUNT_AT_2)                                      \
    X(Iexscan, iexscan, 7, 0, NEVER, COUNT_AT_2)                                       \
    X(Reduce_scatter, reduce_scatter, 6, 0, FOR_ALL, REDUCE_SCATTER)                   \
    X(Ireduce_scatter, ireduce_scatter, 7, 0, NEVER, REDUCE_SCATTER)                   \
    X(Reduce_scatter_block, reduce_scatter_block, 6, 0, FOR_ALL, REDUCE_SCATTER_BLOCK) \
    X(Ireduce_scatter_block, ireduce_scatter_block, 7, 0, NEVER, REDUCE_SCATTER_BLOCK) \
    X(Gather, gather, 8, 0, FOR_SOME, GATHER)                                          \
    X(Igather, igather, 9, 0, NEVER, GATHER)                                           \
    X(Gatherv, gatherv, 9, 0, FOR_SOME, GATHERV)                                       \
    X(Igatherv, igatherv, 10, 0, NEVER, GATHERV)                                       \
    X(Allgather, allgather, 7, 0, FOR_ALL, ALLGATHER)                                  \
    X(Iallgather, iallgather, 8, 0, NEVER, ALLGATHER)                                  \
    X(Allgatherv, allgatherv, 8, 0, FOR_ALL, ALLGATHERV)                               \
    X(Iallgatherv, iallgatherv, 9, 0, NEVER, ALLGATHERV)                               \
    X(Scatter, scatter, 8, 0, FOR_SOME, SCATTER)                                       \
    X(Iscatter, iscatter, 9, 0, NEVER, SCATTER)                                        \
    X(Scatterv, scatterv, 9, 0, FOR_SOME, SCATTERV)                                    \
    X(Iscatterv, iscatterv, 10, 0, NEVER, SCATTERV)                                    \
    X(Alltoall, alltoall, 7, 0, FOR_ALL, ALLTOALL)                                     \
    X(Ialltoall, ialltoall, 8, 0, NEVER, ALLTOALL)                                     \
    X(Alltoallv, alltoallv, 9, 0, FOR_SOME, ALLTOALLV)                                 \
    X(Ialltoallv, ialltoallv, 10, 0, NEVER, ALLTOALLV)                                 \
    X(Alltoallw, alltoallw, 9, 0, FOR_SOME, ALLTOALLW)                                 \
    X(Ialltoallw, ialltoallw, 10, 0, NEVER, ALLTOALLW)                                 \
    X(Neighbor_allgather, neighbor_allgather, 7, 0, FOR_SOME, COUNT_AT_1)              \
    X(Ineighbor_allgather, ineighbor_allgather, 8, 0, NEVER, COUNT_AT_1)               \
    X(Neighbor_allgatherv, neighbor_allgatherv, 8, 0, FOR_SOME, COUNT_AT_1)            \
    X(Ineighbor_allgatherv, ineighbor_allgatherv, 9, 0, NEVER, COUNT_AT_1)             \
    X(Neighbor_alltoall, neighbor_alltoall, 7, 0, FOR_SOME, NEIGHBOR_ALLTOALL)         \
    X(Ineighbor_alltoall, ineighbor_alltoall, 8, 0, NEVER, NEIGHBOR_ALLTOALL)          \
    X(Neighbor_alltoallv, neighbor_alltoallv, 9, 0, FOR_SOME, NEIGHBOR_ALLTOALLV)      \
    X(Ineighbor_alltoallv, ineighbor_alltoallv, 10, 0, NEVER, NEIGHBOR_ALLTOALLV)      \
    X(Neighbor_alltoallw, neighbor_alltoallw, 9, 0, FOR_SOME, NEIGHBOR_ALLTOALLW)      \
    X(Ineighbor_alltoallw, ineighbor_alltoallw, 10, 0, NEVER, NEIGHBOR_ALLTOALLW)      \
    X(Put, put, 8, 0, NEVER, MESSAGE)                                                  \
    X(Get, get, 8, 0, NEVER, MESSAGE)                                                  \
    X(Accumulate, accumulate, 9, 0, NEVER, MESSAGE)                                    \
    X(Rput, rput, 9, 0, NEVER, MESSAGE)                                                \
    X(Rget, rget, 9, 0, NEVER, MESSAGE)                                                \
    X(Raccumulate, raccumulate, 10, 0, NEVER, MESSAGE)                                 \
    X(Get_accumulate, get_accumulate, 12, 0, NEVER, GET_ACCUMULATE)                    \
    X(Rget_accumulate, rget_accumulate, 13, 0, NEVER, GET_ACCUMULATE)                  \
    X(Fetch_and_op, fetch_and_op, 7, 0, NEVER, FETCH_AND_OP)                           \
    X(Compare_and_swap, compare_and_swap, 7, 0, NEVER, COMPARE_AND_SWAP)               \
    X(Win_create, win_create, 6, 0, AND_WORKS, NONE)                                   \
    X(Win_allocate, win_allocate, 6, 0, AND_WORKS, NONE)                               \
    X(Win_allocate_shared, win_allocate_shared, 6, 0, AND_WORKS, NONE)                 \
    X(File_read, file_read, 5, 0, NEVER, RECEIVED)                                     \
    X(File_read_at, file_read_at, 6, 0, NEVER, RECEIVED)                               \
    X(File_read_shared, file_read_shared, 5, 0, NEVER, RECEIVED)                       \
    X(File_read_all, file_read_all, 5, 0, AND_WORKS, RECEIVED)                         \
    X(File_read_at_all, file_read_at_all, 6, 0, AND_WORKS, RECEIVED)                   \
    X(File_read_ordered, file_read_ordered, 5, 0, AND_WORKS, RECEIVED)                 \
    X(File_write, file_write, 5, 0, NEVER, COUNT_AT_2)                                 \
    X(File_write_shared, file_write_shared, 5, 0, NEVER, COUNT_AT_2)                   \
    X(File_iread, file_iread, 5, 0, NEVER, COUNT_AT_2)                                 \
    X(File_iwrite, file_iwrite, 5, 0, NEVER, COUNT_AT_2)                               \
    X(File_iread_all, file_iread_all, 5, 0, NEVER, COUNT_AT_2)                         \
    X(File_iwrite_all, file_iwrite_all, 5, 0, NEVER, COUNT_AT_2)                       \
    X(File_write_at, file_write_at, 6, 0, NEVER, COUNT_AT_3)                           \
    X(File_iread_at, file_iread_at, 6, 0, NEVER, COUNT_AT_3)                           \
    X(File_iwrite_at, file_iwrite_at, 6, 0, NEVER, COUNT_AT_3)                         \
    X(File_iread_at_all, file_iread_at_all, 6, 0, NEVER, COUNT_AT_3)                   \
    X(File_iwrite_at_all, file_iwrite_at_all, 6, 0, NEVER, COUNT_AT_3)                 \
    X(File_write_all, file_write_all, 5, 0, AND_WORKS, COUNT_AT_2)                     \
    X(File_write_ordered, file_write_ordered, 5, 0, AND_WORKS, COUNT_AT_2)             \
    X(File_write_at_all, file_write_at_all, 6, 0, AND_WORKS, COUNT_AT_3)

#define MPI_PLAIN_TABLE(X)                                                            \
    X(Init, init, 2, 0, AND_WORKS, NONE)                                              \
    X(Init_thread, init_thread, 4, 0, AND_WORKS, NONE)                                \
    X(Finalize, finalize, 0, 0, AND_WORKS, NONE)                                      \
    X(Barrier, barrier, 1, 0, FOR_ALL, NONE)                                          \
    X(Ibarrier, ibarrier, 2, 0, NEVER, NONE)                                          \
    X(Wait, wait, 2, 0, TO_COMPLETE, NONE)                                            \
    X(Waitall, waitall, 3, 0, TO_COMPLETE, NONE)                                      \
    X(Waitany, waitany, 4, 0, TO_COMPLETE, NONE)                                      \
    X(Waitsome, waitsome, 5, 0, TO_COMPLETE, NONE)                                    \
    X(Test, test, 3, 0, NEVER, NONE)                                                  \
    X(Testall, testall, 4, 0, NEVER, NONE)                                            \
    X(Testany, testany, 5, 0, NEVER, NONE)                                            \
    X(Testsome, testsome, 5, 0, NEVER, NONE)                                          \
    X(Iprobe, iprobe, 5, 0, NEVER, NONE)                                              \
    X(Improbe, improbe, 6, 0, NEVER, NONE)                                            \
    X(Cancel, cancel, 1, 0, NEVER, NONE)                                              \
    X(Probe, probe, 4, 0, FOR_SOME, NONE)                                             \
    X(Mprobe, mprobe, 5, 0, FOR_SOME, NONE)                                           \
    X(Start, start, 1, 0, NEVER, START)                                               \
    X(Startall, startall, 2, 0, NEVER, STARTALL)                                      \
    X(Request_free, request_free, 1, 0, NEVER, FREED)                                 \
    X(Comm_dup, comm_dup, 2, 0, AND_WORKS, NONE)                                      \
    X(Comm_dup_with_info, comm_dup_with_info, 3, 0, AND_WORKS, NONE)                  \
    X(Comm_create, comm_create, 3, 0, AND_WORKS, NONE)                                \
    X(Comm_create_group, comm_create_group, 4, 0, AND_WORKS, NONE)                    \
    X(Comm_split, comm_split, 4, 0, AND_WORKS, NONE)                                  \
    X(Comm_split_type, comm_split_type, 5, 0, AND_WORKS, NONE)                        \
    X(Comm_spawn, comm_spawn, 8, 2, AND_WORKS, NONE)                                  \
    X(Comm_accept, comm_accept, 5, 1, AND_WORKS, NONE)                                \
    X(Comm_connect, comm_connect, 5, 1, AND_WORKS, NONE)                              \
    X(Comm_disconnect, comm_disconnect, 1, 0, AND_WORKS, NONE)                        \
    X(Intercomm_create, intercomm_create, 6, 0, AND_WORKS, NONE)                      \
    X(Intercomm_merge, intercomm_merge, 3, 0, AND_WORKS, NONE)                        \
    X(Cart_create, cart_create, 6, 0, AND_WORKS, NONE)                                \
    X(Cart_sub, cart_sub, 3, 0, AND_WORKS, NONE)                                      \
    X(Graph_create, graph_create, 6, 0, AND_WORKS, NONE)                              \
    X(Dist_graph_create, dist_graph_create, 9, 0, AND_WORKS, NONE)                    \
    X(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, 0, AND_WORKS, NONE) \
    X(Win_create_dynamic, win_create_dynamic, 3, 0, AND_WORKS, NONE)                  \
    X(Win_free, win_free, 1, 0, AND_WORKS, NONE)                                      \
    X(Win_fence, win_fence, 2, 0, TO_COMPLETE, NONE)                                  \
    X(Win_complete, win_complete, 1, 0, TO_COMPLETE, NONE)                            \
    X(Win_wait, win_wait, 1, 0, TO_COMPLETE, NONE)                                    \
    X(Win_unlock, win_unlock, 2, 0, TO_COMPLETE, NONE)                                \
    X(Win_unlock_all, win_unlock_all, 1, 0, TO_COMPLETE, NONE)                        \
    X(Win_flush, win_flush, 2, 0, TO_COMPLETE, NONE)                                  \
    X(Win_flush_all, win_flush_all, 1, 0, TO_COMPLETE, NONE)                          \
    X(Win_flush_local, win_flush_local, 2, 0, TO_COMPLETE, NONE)                      \
    X(Win_flush_local_all, win_flush_local_all, 1, 0, TO_COMPLETE, NONE)              \
    X(Win_start, win_start, 3, 0, FOR_SOME, NONE)                                     \
    X(Win_lock, win_lock, 4, 0, FOR_SOME, NONE)                                       \
    X(Win_lock_all, win_lock_all, 2, 0, FOR_SOME, NONE)                               \
    X(Win_post, win_post, 3, 0, NEVER, NONE)                                          \
    X(Win_test, win_test, 2, 0, NEVER, NONE)                                          \
    X(File_open, file_open, 5, 1, AND_WORKS, NONE)                                    \
    X(File_close, file_close, 1, 0, AND_WORKS, NONE)                                  \
    X(File_set_view, file_set_view, 6, 1, AND_WORKS, NONE)                            \
    X(File_set_size, file_set_size, 2, 0, AND_WORKS, NONE)                            \
    X(File_sync, file_sync, 1, 0, AND_WORKS, NONE)

/* wrapped_call.result: why the call's bytes are not known. */
enum mpi_problem {
    MPI_NO_PROBLEM,
    MPI_UNKNOWN_LIBRARY,
    MPI_HIDDEN_FROM_C,
    MPI_TOO_MANY_REQUESTS
};

extern SHARED const struct wrapped treeprof_private_mpi;
/* Whether any call has reached a library, recorded or not. */
extern SHARED bool treeprof_private_mpi_was_called;

#endif
