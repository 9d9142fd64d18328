/* The run ID: random, except that the launchers of one job's ranks must all arrive at the same. */
#include "cli/run/run.h"
#include "internal/run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define MAX_ANCESTORS 8

static uint64_t hash_text(const char *text)
{
    return text ? hash_bytes(text, strlen(text)) : 0;
}

size_t run_read_process_file(long pid, const char *name, char *buffer, size_t size)
{
    char *path = format_text("/proc/%ld/%s", pid, name);
    FILE *file = fopen(path, "re");
    free(path);
    size_t length = file ? fread(buffer, 1, size - 1, file) : 0;
    buffer[length] = '\0';
    if (file)
        fclose(file);
    return length;
}

static long parent_of(long pid)
{
    char status[1024];
    run_read_process_file(pid, "status", status, sizeof status);
    const char *line = strstr(status, "\nPPid:");
    return line ? strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
}

/* MPICH puts no job ID in the environment, but its proxies all have the address of one mpirun. */
static uint64_t mpich_job(void)
{
    static const char option[] = "--control-port";
    long pid = getppid();
    for (int i = 0; i < MAX_ANCESTORS && pid > 1; i++, pid = parent_of(pid)) {
        char words[4096];
        size_t length = run_read_process_file(pid, "cmdline", words, sizeof words);
        const char *found = memmem(words, length, option, sizeof option);
        if (found)
            return hash_text(found + sizeof option);
    }
    return 0;
}

/* A job of one task is often a script, in which each command is a run of its own. */
static uint64_t scheduler_job(void)
{
    const char *flux_tasks = getenv("FLUX_JOB_SIZE"), *slurm_tasks = getenv("SLURM_STEP_NUM_TASKS");
    /* Flux may run inside a step of Slurm's, and on HPE's machines both set PALS_APID. */
    if (flux_tasks)
        return strcmp(flux_tasks, "1") == 0 ? 0 : hash_text(getenv("FLUX_JOB_ID"));
    if (!slurm_tasks)
        return hash_text(getenv("PALS_APID"));
    if (strcmp(slurm_tasks, "1") == 0)
        return 0;
    return hash_mix(hash_text(getenv("SLURM_JOB_ID")), hash_text(getenv("SLURM_STEP_ID")));
}

/* An ID that all ranks of this job share, or 0. */
static uint64_t job_id(void)
{
    if (options_rank(environ) < 0)
        return 0;
    const char *outer_run = getenv(RUN_VARIABLE);
    if (run_folder(outer_run))
        return strtoull(outer_run, NULL, 16);
    uint64_t id = hash_text(getenv("PMIX_NAMESPACE"));
    id = id ? id : hash_text(getenv("OMPI_MCA_ess_base_jobid"));
    id = id ? id : hash_text(getenv("I_MPI_HYDRA_UUID"));
    id = id ? id : mpich_job();
    return id ? id : scheduler_job();
}

static uint64_t random_id(void)
{
    uint64_t id = 0;
    if (getrandom(&id, sizeof id, GRND_NONBLOCK) == sizeof id)
        return id;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return hash_mix(hash_mix((uint64_t)getpid(), (uint64_t)now.tv_sec), (uint64_t)now.tv_nsec);
}

bool run_identify(uint32_t repeat, struct error *error)
{
    char *folder = getcwd(NULL, 0);
    if (!folder)
        return fail(error, "can't tell the current folder: %s", strerror(errno));
    uint64_t id = job_id();
    if (id && repeat)
        id = hash_mix(id, repeat);
    run_set_variable(RUN_VARIABLE, format_text("%016" PRIx64 ":%s", id ? id : random_id(), folder));
    free(folder);
    return true;
}
