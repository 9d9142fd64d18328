/* What --with mpi recorded, by rank and by call path. Call profile_sort_and_dedup first. */
#ifndef REPORT_MODEL_MPI_H
#define REPORT_MODEL_MPI_H

#include "report/model/model.h"

struct mpi_figures {
    uint64_t calls, ns, bytes;
    uint64_t waiting_ns; /* The part of `ns` that is estimated to be for other ranks. */
};

/* The processes of one rank that called MPI. One with no rank stands alone. */
struct mpi_rank {
    const struct process *process; /* The first. */
    struct mpi_figures figures;
    uint64_t wall_ns;   /* For which it was recorded. */
    uint64_t thread_ns; /* Of that, what the thread that was in MPI longest spent there. */
};

struct mpi_path {
    uint32_t node;
    struct mpi_figures figures;
    uint64_t min_ns, max_ns;    /* Of one rank. A rank that lacks the path counts, as 0. */
    const struct process *late; /* The rank for which the others wait here, if one stands out. */
};

struct mpi_account {
    struct thread tree; /* Only names the paths: it has no figures. */
    ARRAY(struct mpi_rank) ranks;
    ARRAY(struct mpi_path) paths;
    struct mpi_figures all;
    uint64_t start_and_end_ns; /* In MPI_Init and MPI_Finalize. */
};

struct mpi_account mpi_account_of(const struct profile *profile);
void mpi_account_free(struct mpi_account *account);

#endif
