/* The runtimes' calls in which a thread waits for others. */
#include "shim/preload/openmp/openmp.h"

/*
 * All their arguments and results fit a register, so one form serves those with up to six. A
 * program that has a weak reference may call one without a runtime.
 */
#define ROW(symbol, find, name, parameters, arguments, ...)                                     \
    DEFINE_WRAPPER(long, symbol, parameters)                                                    \
    {                                                                                           \
        static const struct wrapped_function function = {__VA_ARGS__};                          \
        struct wrapped_call call = {.function = &function, .caller = true_caller(CALLER_PC())}; \
        __auto_type real = RUNTIME_FOUND_BY(find, name, call.caller - 1);                       \
        return likely(real) ? WRAPPED_CALL(call, real arguments, ) : 0;                         \
    }
#define SHORT_ROW(name, ...)                                                                    \
    ROW(name, NULL, name, (long a, long b, long c, long d, long e, long f), (a, b, c, d, e, f), \
        __VA_ARGS__)
#define LONG_ROW(name, ...)                                                         \
    ROW(name, NULL, name, (long a, long b, long c, long d, long e, long f, long g), \
        (a, b, c, d, e, f, g), __VA_ARGS__)

/*
 * Both runtimes have these, with locks of different kinds. In a process that has both, code that
 * was linked with libomp makes its locks there, so it must set them there too: see versions.map.
 */
#define LOCK(name, leaf)                                                            \
    WAIT(name, leaf)                                                                \
    ROW(libomp_##name, runtime_in_libomp, name, (long lock), (lock, 0, 0, 0, 0, 0), \
        OPENMP_WAIT(LEAF_BY_CALLER, leaf, METRIC_NONE))                             \
    __asm__(".symver libomp_" #name ", " #name "@" LIBOMP_VERSION);

#define BARRIER(name) SHORT_ROW(name, OPENMP_BARRIER(LEAF_BY_CALLER))
#define WAIT(name, leaf) SHORT_ROW(name, OPENMP_WAIT(LEAF_BY_CALLER, leaf, METRIC_NONE))
/* With more than a few threads, libomp reduces inside a barrier. */
#define REDUCTION(name) \
    LONG_ROW(name, OPENMP_WAIT(LEAF_BY_CALLER, "omp reduction", METRIC_BARRIER_NS))

/* NOLINTBEGIN(bugprone-reserved-identifier): libomp's names. */
// clang-format off
BARRIER(GOMP_barrier)
BARRIER(GOMP_barrier_cancel)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_loop_end_cancel)
BARRIER(GOMP_sections_end)
BARRIER(GOMP_sections_end_cancel)
BARRIER(GOMP_single_copy_start)
BARRIER(GOMP_single_copy_end)
BARRIER(GOMP_workshare_task_reduction_unregister)
BARRIER(__kmpc_barrier)
BARRIER(__kmpc_cancel_barrier)
BARRIER(__kmpc_copyprivate)
BARRIER(__kmpc_end_reduce)
REDUCTION(__kmpc_reduce)
REDUCTION(__kmpc_reduce_nowait)

WAIT(GOMP_taskwait, "omp taskwait")
WAIT(GOMP_taskwait_depend, "omp taskwait")
WAIT(__kmpc_omp_taskwait, "omp taskwait")
WAIT(__kmpc_omp_wait_deps, "omp taskwait")
WAIT(GOMP_taskgroup_end, "omp taskgroup")
WAIT(__kmpc_end_taskgroup, "omp taskgroup")

WAIT(GOMP_critical_start, "omp critical")
WAIT(GOMP_critical_name_start, "omp critical")
WAIT(__kmpc_critical, "omp critical")
WAIT(__kmpc_critical_with_hint, "omp critical")
WAIT(GOMP_atomic_start, "omp atomic")
WAIT(GOMP_ordered_start, "omp ordered")
WAIT(__kmpc_ordered, "omp ordered")

/* An iteration that skips its ordered block waits for its turn in these. */
WAIT(GOMP_loop_ordered_static_next, "omp ordered next")
WAIT(GOMP_loop_ordered_dynamic_next, "omp ordered next")
WAIT(GOMP_loop_ordered_guided_next, "omp ordered next")
WAIT(GOMP_loop_ordered_runtime_next, "omp ordered next")
WAIT(GOMP_loop_ull_ordered_static_next, "omp ordered next")
WAIT(GOMP_loop_ull_ordered_dynamic_next, "omp ordered next")
WAIT(GOMP_loop_ull_ordered_guided_next, "omp ordered next")
WAIT(GOMP_loop_ull_ordered_runtime_next, "omp ordered next")
WAIT(__kmpc_dispatch_fini_4, "omp ordered next")
WAIT(__kmpc_dispatch_fini_4u, "omp ordered next")
WAIT(__kmpc_dispatch_fini_8, "omp ordered next")
WAIT(__kmpc_dispatch_fini_8u, "omp ordered next")

LOCK(omp_set_lock, "omp_set_lock")
LOCK(omp_set_lock_, "omp_set_lock")
LOCK(omp_set_nest_lock, "omp_set_nest_lock")
LOCK(omp_set_nest_lock_, "omp_set_nest_lock")
/* NOLINTEND(bugprone-reserved-identifier) */

extern __typeof__(wrap_GOMP_barrier) own_barrier __attribute__((alias("GOMP_barrier"), visibility("hidden")));
const struct wrapped treeprof_private_openmp = {"GOMP_barrier", (void (*)(void))own_barrier,
                                                (void (*)(void))wrap_GOMP_barrier};
// clang-format on
