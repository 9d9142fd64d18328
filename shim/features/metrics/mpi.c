/* `mpi`: says once what libtreeprof-mpi.so could not record. */
#include "internal/mpi_calls.h"
#include "shim/features/metrics/metrics.h"

static const char *const problems[] = {
    [MPI_UNKNOWN_LIBRARY] = "mpi_bytes is left out: this MPI library is of neither MPICH's family "
                            "nor Open MPI's",
    [MPI_HIDDEN_FROM_C] = "mpi_bytes lacks Fortran's calls: this MPI library's Fortran functions "
                          "don't call its C functions",
    [MPI_TOO_MANY_REQUESTS] = "mpi_bytes lacks some calls of MPI_Start: there are too many "
                              "persistent requests"};

static uint32_t problems_told;

static bool declare(void)
{
    problems_told = 0;
    metric_declare(METRIC_MPI_NS);
    metric_declare(METRIC_MPI_BYTES);
    return true;
}

static void call_ended(struct thread *thread, struct wrapped_call *call, struct live_node *leaf,
                       uint64_t ticks)
{
    (void)ticks;
    if (leaf)
        cost_add(&thread->cost, leaf->parent, WORK_WRAPPER);
    uint32_t bit = 1U << call->result;
    if (unlikely(call->result) && !(LOAD(problems_told) & bit) &&
        !(__atomic_fetch_or(&problems_told, bit, __ATOMIC_RELAXED) & bit))
        metric_warn_for_job(problems[call->result]);
}

static void process_finishing(void)
{
    if (!LOAD(treeprof_private_mpi_was_called))
        metric_warn_unused("--with mpi recorded nothing: the program called no shared MPI library");
}

const struct metric_source mpi_source = {.wrapped = &treeprof_private_mpi,
                                         .declare = declare,
                                         .process_finishing = process_finishing,
                                         .call_ended = call_ended};
