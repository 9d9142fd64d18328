/* What the wrappers of libgomp's and libomp's entry points share. */
#ifndef SHIM_PRELOAD_OPENMP_OPENMP_H
#define SHIM_PRELOAD_OPENMP_OPENMP_H

#include "internal/openmp.h"
#include "shim/preload/wrap.h"

/* libomp's ident_t. */
struct location {
    int32_t reserved[4];
    const char *source;
};

/* The function that code at `user` would have called. NULL if no runtime has it. */
#define RUNTIME_FOUND_BY(find, name, user)                                                       \
    __extension__({                                                                              \
        static struct next_function __attribute__((section("next_functions"), used))             \
        next_ = {#name, find, NULL};                                                             \
        void *address_ = LOAD(next_.address);                                                    \
        (__typeof__(wrap_##name) *)(likely(address_) ? address_                                  \
                                                     : runtime_find(&next_, (uintptr_t)(user))); \
    })
#define RUNTIME(name, user) RUNTIME_FOUND_BY(NULL, name, user)

/* The version of libomp's own symbols, and the only `find`, which passes over libgomp. */
#define LIBOMP_VERSION "VERSION"
void *runtime_in_libomp(const char *name);

/* For a runtime that came with a library which the program opened, as Python's modules bring. */
void *runtime_find(const struct next_function *next, uintptr_t user);
/* Forgets what runtime_find knows of modules, if any has been unloaded. */
void runtime_check_modules(void);

/* From the linker: this library's start, and the functions of RUNTIME, which follow its code. */
extern HIDDEN const char own_start[] __asm__("__ehdr_start");
extern HIDDEN struct next_function first_next[] __asm__("__start_next_functions");
extern HIDDEN struct next_function end_of_next[] __asm__("__stop_next_functions");

ALWAYS_INLINE bool is_own_code(uintptr_t address)
{
    return address - (uintptr_t)own_start < (uintptr_t)first_next - (uintptr_t)own_start;
}

/* The body of the innermost region or task that the thread runs, or 0. */
extern HIDDEN THREAD_LOCAL uintptr_t running_code;

/* A wrapper that a body has jumped to, and not called, returns to this library. */
ALWAYS_INLINE uintptr_t true_caller(uintptr_t return_address)
{
    return unlikely(is_own_code(return_address)) && running_code ? running_code + 1
                                                                 : return_address;
}

#define MOST_CONSTRUCTS 8192
extern HIDDEN struct openmp_construct constructs[MOST_CONSTRUCTS];

/* Finds or adds it. NULL if there is no room. `location` may be NULL. */
const struct openmp_construct *construct_for(const char *directive, uintptr_t code,
                                             const struct location *location, uintptr_t caller);

/* Calls code(first, second, arguments[0], ...). The array has at least REGISTER_ARGUMENTS. */
HIDDEN void call_with_arguments(void *first, void *second, uintptr_t code, size_t count,
                                void **arguments);
#define REGISTER_ARGUMENTS 6

/* A function for each construct, which jumps to task_run with that construct's index. */
#define THUNK_SIZE 16
extern HIDDEN const char task_thunks[];
HIDDEN int32_t task_run(void *first, void *second, uint32_t index);

#endif
