/* Parallel regions. The runtime is given a function of ours, which runs the region's body. */
#include "shim/preload/openmp/openmp.h"

#include <alloca.h>
#include <stdarg.h>

struct team {
    void *reductions; /* GOMP_parallel_reductions reads the first word of a body's data. */
    struct openmp_region region;
    const void *starter; /* Stands for the thread that began it. */
    uintptr_t code;
    void *data; /* For libomp, an array of `count` arguments. */
    size_t count;
};

static const struct openmp_construct other_regions = {
    .site = {"parallel", "", 0, LIVE_SITE_REGION}};

ALWAYS_INLINE void team_begin(struct team *team, const char *directive,
                              const struct location *location, uintptr_t caller)
{
    team->starter = &running_code;
    if (!treeprof_private_region_begin)
        return;
    const struct openmp_construct *construct =
        construct_for(directive, team->code, location, caller);
    team->region.construct = construct ? construct : &other_regions;
    treeprof_private_region_begin(&team->region, caller);
}

ALWAYS_INLINE void team_end(struct team *team)
{
    if (team->region.construct)
        treeprof_private_region_end(&team->region);
}

#define RUN_BODY(team, call)                                                                   \
    bool is_worker = (team)->starter != &running_code, is_recorded = (team)->region.construct; \
    uint64_t id = is_recorded ? treeprof_private_region_enter(&(team)->region, is_worker) : 0; \
    uintptr_t outer = running_code;                                                            \
    running_code = (team)->code;                                                               \
    call;                                                                                      \
    running_code = outer;                                                                      \
    if (id)                                                                                    \
        treeprof_private_region_leave(&(team)->region, is_worker, id);                         \
    IN_ORDER() /* No tail call: the shim goes by this function's stack pointer. */

typedef void gnu_body(void *data);

static void run_gnu_body(void *data)
{
    struct team *team = data;
    RUN_BODY(team, ((gnu_body *)team->code)(team->data));
}

static void run_llvm_body(void *global_thread, void *team_thread, struct team *team)
{
    RUN_BODY(team,
             call_with_arguments(global_thread, team_thread, team->code, team->count, team->data));
}

#define LIST(...) __VA_ARGS__

/* Without a runtime, as where a program has a weak reference, the one thread runs the body. */
#define GNU_REGION(name, directive, parameters, arguments)                     \
    DEFINE_WRAPPER(void, name, (gnu_body * body, void *data, LIST parameters)) \
    {                                                                          \
        runtime_check_modules();                                               \
        __auto_type real = RUNTIME(name, body);                                \
        struct team team = {.code = (uintptr_t)body, .data = data};            \
        team_begin(&team, directive, NULL, CALLER_PC());                       \
        if (real)                                                              \
            real(run_gnu_body, &team, LIST arguments);                         \
        else                                                                   \
            run_gnu_body(&team);                                               \
        team_end(&team);                                                       \
    }

#define GNU_LOOP(schedule)                                                                      \
    GNU_REGION(GOMP_parallel_loop_##schedule, "parallel",                                       \
               (unsigned threads, long start, long end, long step, long chunk, unsigned flags), \
               (threads, start, end, step, chunk, flags))
#define GNU_RUNTIME_LOOP(schedule)                                                  \
    GNU_REGION(GOMP_parallel_loop_##schedule, "parallel",                           \
               (unsigned threads, long start, long end, long step, unsigned flags), \
               (threads, start, end, step, flags))

/* NOLINTBEGIN(bugprone-reserved-identifier): the runtimes' names. */
GNU_REGION(GOMP_parallel, "parallel", (unsigned threads, unsigned flags), (threads, flags))
GNU_REGION(GOMP_parallel_sections, "parallel", (unsigned threads, unsigned count, unsigned flags),
           (threads, count, flags))
GNU_REGION(GOMP_teams_reg, "teams", (unsigned teams, unsigned limit, unsigned flags),
           (teams, limit, flags))
GNU_LOOP(static)
GNU_LOOP(dynamic)
GNU_LOOP(guided)
GNU_LOOP(nonmonotonic_dynamic)
GNU_LOOP(nonmonotonic_guided)
GNU_RUNTIME_LOOP(runtime)
GNU_RUNTIME_LOOP(nonmonotonic_runtime)
GNU_RUNTIME_LOOP(maybe_nonmonotonic_runtime)

DEFINE_WRAPPER(unsigned, GOMP_parallel_reductions,
               (gnu_body * body, void *data, unsigned threads, unsigned flags))
{
    runtime_check_modules();
    __auto_type real = RUNTIME(GOMP_parallel_reductions, body);
    struct team team = {.reductions = *(void **)data, .code = (uintptr_t)body, .data = data};
    team_begin(&team, "parallel", NULL, CALLER_PC());
    unsigned result = real(run_gnu_body, &team, threads, flags);
    team_end(&team);
    return result;
}

/* Each variable that the body shares is one argument, of a pointer's size. */
#define LLVM_REGION(name, directive)                                                             \
    DEFINE_WRAPPER(void, name, (struct location * location, int32_t count, void *body, ...))     \
    {                                                                                            \
        runtime_check_modules();                                                                 \
        __auto_type real = RUNTIME(name, body);                                                  \
        void **arguments = alloca(((size_t)count + REGISTER_ARGUMENTS) * sizeof(void *));        \
        va_list list;                                                                            \
        va_start(list, body);                                                                    \
        for (int32_t i = 0; i < count; i++)                                                      \
            arguments[i] = va_arg(list, void *);                                                 \
        va_end(list);                                                                            \
        struct team team = {.code = (uintptr_t)body, .data = arguments, .count = (size_t)count}; \
        team_begin(&team, directive, location, CALLER_PC());                                     \
        real(location, 1, (void *)run_llvm_body, &team);                                         \
        team_end(&team);                                                                         \
    }

LLVM_REGION(__kmpc_fork_call, "parallel")
LLVM_REGION(__kmpc_fork_teams, "teams")
/* NOLINTEND(bugprone-reserved-identifier) */
