/* Tells which MPI the program uses. Each family keeps its binary interface across releases. */
#include "shim/preload/mpi/mpi.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

enum {
    LONGEST_VERSION = 8192
};

const struct library *known_library;

/* The lowest bit of the second int says that the request was cancelled. */
static uint64_t mpich_status_bytes(const struct status *status)
{
    return (uint64_t)(status->ints[1] >> 1) << 32 | status->ints[0];
}

static uint64_t open_mpi_status_bytes(const struct status *status)
{
    uint64_t bytes; /* Fortran's statuses are aligned as ints. */
    memcpy(&bytes, (const char *)status + offsetof(struct status, last), sizeof bytes);
    return bytes;
}

static struct library mpich = {.in_place = UINTPTR_MAX,
                               .status_ignore = 1,
                               .proc_null = -1,
                               .handles_are_ints = true,
                               .status_bytes = mpich_status_bytes,
                               .graph = 1,
                               .cartesian = 2};
static struct library open_mpi = {.in_place = 1,
                                  .status_ignore = 0,
                                  .proc_null = -2,
                                  .status_bytes = open_mpi_status_bytes,
                                  .cartesian = 1,
                                  .graph = 2};

static const struct {
    const char *in_version;
    struct library *library;
} families[] = {
    {"Open MPI", &open_mpi}, {"MPICH", &mpich}, {"MVAPICH", &mpich}, {"Intel(R) MPI", &mpich}};

static void *find(const char *name)
{
    struct next_function next = {name, next_in_any_module, NULL};
    return next_find(&next);
}

static struct library *find_family(void)
{
    static char version[LONGEST_VERSION + 1];
    int (*get_version)(char *text, int *length) = find("PMPI_Get_library_version"), length;
    Dl_info file;
    /* The standard interface of MPI 5 has other constants, under the same maker's name. */
    if (!get_version || !dladdr((void *)get_version, &file) ||
        strstr(basename(file.dli_fname), "_abi") || get_version(version, &length) != 0)
        return NULL;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (strstr(version, families[i].in_version))
            return families[i].library;
    return NULL;
}

static void identify(void)
{
    struct library *library = find_family();
    if (library && (library->type_size = find("PMPI_Type_size_x")) &&
        (library->comm_rank = find("PMPI_Comm_rank")) &&
        (library->comm_size = find("PMPI_Comm_size")) &&
        (library->comm_remote_size = find("PMPI_Comm_remote_size")) &&
        (library->comm_test_inter = find("PMPI_Comm_test_inter")) &&
        (library->topo_test = find("PMPI_Topo_test")) &&
        (library->cartdim_get = find("PMPI_Cartdim_get")) &&
        (library->graph_neighbors_count = find("PMPI_Graph_neighbors_count")) &&
        (library->dist_graph_neighbors_count = find("PMPI_Dist_graph_neighbors_count")))
        known_library = library;
}

void library_identify(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
}
