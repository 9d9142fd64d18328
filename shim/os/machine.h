/* What the shim needs to know about the processor. */
#ifndef SHIM_OS_MACHINE_H
#define SHIM_OS_MACHINE_H

#include "shim/os/system.h"

#include <ucontext.h>

/* For a function that is written in assembly. */
#define BEGIN_FUNCTION(name) \
    ".globl " name "\n.hidden " name "\n.type " name ", %function\n" name ":\n"
#define END_FUNCTION(name) ".size " name ", . - " name "\n"

/* The registers that compilers and glibc describe frames with. One that is unknown holds 0. */
enum register_name {
    REGISTER_PC,
    REGISTER_SP,
    REGISTER_FP,
    REGISTER_OTHER, /* rbx, or the link register. */
    REGISTER_COUNT
};

struct registers {
    uintptr_t value[REGISTER_COUNT];
};

struct registers registers_of_context(const ucontext_t *context);

/* Valid until the calling function returns. */
ALWAYS_INLINE void registers_capture(struct registers *registers)
{
#if defined(__x86_64__)
    __asm__ volatile("lea 0(%%rip), %%rax; mov %%rax, (%0); mov %%rsp, 8(%0);"
                     "mov %%rbp, 16(%0); mov %%rbx, 24(%0)"
                     :
                     : "D"(registers)
                     : "rax", "memory");
#else
    __asm__ volatile("adr x9, .; mov x10, sp; stp x9, x10, [%0]; stp x29, x30, [%0, 16]"
                     :
                     : "r"(registers)
                     : "x9", "x10", "memory");
#endif
}

__attribute__((visibility("hidden"))) void call_on_stack(void *argument, void (*function)(void *),
                                                         void *stack_top);

#if defined(__x86_64__)
/* The kernel has no code of its own here for a signal handler to return to. */
__attribute__((visibility("hidden"))) void return_from_signal(void);
#endif

#endif
