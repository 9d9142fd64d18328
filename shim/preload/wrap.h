/* Makes the wrappers of a preloaded library. Each such library also compiles wrap.c. */
#ifndef SHIM_PRELOAD_WRAP_H
#define SHIM_PRELOAD_WRAP_H

#include "internal/wrapped_call.h"
#include "shim/os/system.h"

struct next_function {
    const char *name;
    void *(*find)(const char *name); /* NULL for dlsym(RTLD_NEXT, name). */
    void *address;
} __attribute__((aligned(32))); /* The linker lays these out as an array. */

void *next_find(struct next_function *next);
/* A `find` that also sees libraries loaded with RTLD_LOCAL, and keeps the one it uses loaded. */
void *next_in_any_module(const char *name);

/*
 * The function that the program would have called. All are looked up when the library is loaded:
 * later, dlsym would clear the program's dlerror, or run in a signal handler. One that was missing
 * then is looked up again at each use.
 */
#define NEXT_FOUND_BY(find, type, name)                                              \
    __extension__({                                                                  \
        static struct next_function __attribute__((section("next_functions"), used)) \
        next_ = {name, find, NULL};                                                  \
        void *address_ = LOAD(next_.address);                                        \
        (type *)(likely(address_) ? address_ : next_find(&next_));                   \
    })
#define NEXT(name) NEXT_FOUND_BY(NULL, __typeof__(name), #name)

/*
 * Evaluates `real_call` as a recorded call, then `outcome`, which may use `result` to fill in
 * `call`. Gives the result. The directive has unwinding call wrap_personality as it passes through
 * this function. Unlike a cleanup attribute that needs no libgcc_s, and unlike a cleanup handler it
 * leaves nothing behind if a signal handler switches to another context.
 */
#define WRAPPED_CALL(call, real_call, outcome)                                             \
    __extension__({                                                                        \
        bool began_ = treeprof_private_call_begin && treeprof_private_call_begin(&(call)); \
        __asm__ volatile(".cfi_personality 0x1b, wrap_personality" ::: "memory");          \
        __auto_type result = (real_call);                                                  \
        outcome;                                                                           \
        if (likely(began_))                                                                \
            treeprof_private_call_end(&(call));                                            \
        result;                                                                            \
    })

/* Starts the definition of an exported function, whatever the headers make of its name. */
#define DEFINE_WRAPPER(type, name, parameters)         \
    EXPORT type wrap_##name parameters __asm__(#name); \
    type wrap_##name parameters
#define NEXT_AFTER_WRAPPER(name) NEXT_FOUND_BY(NULL, __typeof__(wrap_##name), #name)

/*
 * One row of a table: a whole wrapper. `before` and `outcome` are expressions that fill in `call`.
 * The rest are members of struct wrapped_function.
 */
#define WRAPPER(type, name, parameters, arguments, before, outcome, ...)            \
    DEFINE_WRAPPER(type, name, parameters)                                          \
    {                                                                               \
        static const struct wrapped_function function_ = {__VA_ARGS__};             \
        struct wrapped_call call = {.function = &function_, .caller = CALLER_PC()}; \
        before;                                                                     \
        return WRAPPED_CALL(call, NEXT_AFTER_WRAPPER(name) arguments, outcome);     \
    }

#endif
