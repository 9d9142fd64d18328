/*
 * Tasks. The runtimes copy and fill in a task's data, so that stays as it is. They are given a
 * thunk in place of the task's function, and the thunk's address tells which function that was.
 */
#include "shim/preload/openmp/openmp.h"

/* libgomp passes one argument and expects no result, which does no harm. */
int32_t task_run(void *first, void *second, uint32_t index)
{
    const struct openmp_construct *construct = &constructs[index];
    struct openmp_task task = treeprof_private_task_begin(construct);
    uintptr_t outer = running_code;
    running_code = construct->code;
    int32_t result = ((int32_t(*)(void *, void *))construct->code)(first, second);
    running_code = outer;
    treeprof_private_task_end(task);
    return result;
}

static void *thunk_for(void *body, const struct location *location, uintptr_t caller)
{
    const struct openmp_construct *construct =
        treeprof_private_task_begin && body && !is_own_code((uintptr_t)body)
            ? construct_for("task", (uintptr_t)body, location, caller)
            : NULL;
    return construct ? (void *)(task_thunks + (construct - constructs) * THUNK_SIZE) : body;
}

/* Code from an older gcc passes fewer arguments, and its flags tell the runtime to ignore those. */
DEFINE_WRAPPER(void, GOMP_task,
               (void *body, void *data, void *copy, long size, long alignment, bool may_defer,
                unsigned flags, void **depend, int priority, void *detach))
{
    __auto_type real = RUNTIME(GOMP_task, body);
    real(thunk_for(body, NULL, CALLER_PC()), data, copy, size, alignment, may_defer, flags, depend,
         priority, detach);
}

/* A task loop waits for its tasks. */
static const struct wrapped_function task_loop = {
    OPENMP_WAIT(LEAF_BY_CALLER, "omp taskloop", METRIC_NONE)};

#define GNU_TASK_LOOP(name, type)                                                                  \
    DEFINE_WRAPPER(void, name,                                                                     \
                   (void *body, void *data, void *copy, long size, long alignment, unsigned flags, \
                    unsigned long tasks, int priority, type start, type end, type step))           \
    {                                                                                              \
        __auto_type real = RUNTIME(name, body);                                                    \
        void *thunk = thunk_for(body, NULL, CALLER_PC());                                          \
        struct wrapped_call call = {.function = &task_loop, .caller = true_caller(CALLER_PC())};   \
        WRAPPED_CALL(                                                                              \
            call,                                                                                  \
            (real(thunk, data, copy, size, alignment, flags, tasks, priority, start, end, step),   \
             0), );                                                                                \
    }

GNU_TASK_LOOP(GOMP_taskloop, long)
GNU_TASK_LOOP(GOMP_taskloop_ull, unsigned long long)

/* NOLINTNEXTLINE(bugprone-reserved-identifier): libomp's name. */
DEFINE_WRAPPER(void *, __kmpc_omp_task_alloc,
               (struct location * location, int32_t thread, int32_t flags, size_t size,
                size_t shared_size, void *body))
{
    __auto_type real = RUNTIME(__kmpc_omp_task_alloc, body);
    return real(location, thread, flags, size, shared_size, thunk_for(body, location, CALLER_PC()));
}
