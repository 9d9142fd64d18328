/*
 * libtreeprof-mpi.so is built without any MPI's header, and serves libraries whose types differ.
 * Every argument of a wrapped function is an integer or a pointer, so each is passed on as a word.
 */
#ifndef SHIM_PRELOAD_MPI_MPI_H
#define SHIM_PRELOAD_MPI_MPI_H

#include "internal/mpi_calls.h"
#include "shim/preload/wrap.h"

typedef uintptr_t word; /* The upper half of an int's is undefined. */

/* Room for any library's MPI_Status. */
struct status {
    uint32_t ints[4];
    uint64_t last;
};

/* What differs between families of libraries, and the functions that tell a call's bytes. */
struct library {
    word in_place, status_ignore;
    int proc_null;
    bool handles_are_ints;
    uint64_t (*status_bytes)(const struct status *status);
    int (*type_size)(word type, int64_t *size);
    int (*comm_rank)(word comm, int *rank);
    int (*comm_size)(word comm, int *size);
    int (*comm_remote_size)(word comm, int *size);
    int (*comm_test_inter)(word comm, int *is_inter);
    int (*topo_test)(word comm, int *topology);
    int (*cartdim_get)(word comm, int *dimensions);
    int (*graph_neighbors_count)(word comm, int rank, int *count);
    int (*dist_graph_neighbors_count)(word comm, int *in, int *out, int *is_weighted);
    int cartesian, graph; /* What topo_test gives for these. */
};

/* NULL unless the process's MPI is of a known family. Call library_identify first. */
extern HIDDEN const struct library *known_library;
void library_identify(void);

/* Which arguments tell a call's bytes. Most are named for the function that they were made for. */
enum byte_rule {
    BYTES_NONE,
    BYTES_RECEIVED,  /* The last argument is a status. */
    BYTES_EXCHANGED, /* That, and BYTES_MESSAGE. */
    BYTES_MESSAGE,   /* (buffer, count, type, rank, ...) */
    BYTES_TWO_MESSAGES,
    BYTES_TWO_WAYS,
    BYTES_COUNT_AT_1, /* The type follows the count. */
    BYTES_COUNT_AT_2,
    BYTES_COUNT_AT_3,
    BYTES_REDUCE,
    BYTES_REDUCE_SCATTER,
    BYTES_REDUCE_SCATTER_BLOCK,
    BYTES_GATHER,
    BYTES_GATHERV,
    BYTES_ALLGATHER,
    BYTES_ALLGATHERV,
    BYTES_SCATTER,
    BYTES_SCATTERV,
    BYTES_ALLTOALL,
    BYTES_ALLTOALLV,
    BYTES_ALLTOALLW,
    BYTES_NEIGHBOR_ALLTOALL,
    BYTES_NEIGHBOR_ALLTOALLV,
    BYTES_NEIGHBOR_ALLTOALLW,
    BYTES_GET_ACCUMULATE,
    BYTES_FETCH_AND_OP,
    BYTES_COMPARE_AND_SWAP,
    BYTES_PERSISTENT, /* Makes a request, whose message each start of it counts. */
    BYTES_START,
    BYTES_STARTALL,
    BYTES_FREED
};

enum {
    MOST_ARGUMENTS = 14
};

/* A call through the C interface. */
struct arguments {
    word at[MOST_ARGUMENTS];
    uint32_t count;
    bool is_large; /* Counts have 64 bits. */
    struct status own_status;
};

/* Both need a known library. The second is for a call that has succeeded: its handles are valid. */
void bytes_prepare(enum byte_rule rule, struct arguments *arguments);
uint64_t bytes_of_call(enum byte_rule rule, const struct arguments *arguments,
                       enum mpi_problem *problem);

#endif
