#include "shim/os/machine.h"

// clang-format off
#if defined(__x86_64__)

struct registers registers_of_context(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct registers){{saved[REG_RIP], saved[REG_RSP], saved[REG_RBP], saved[REG_RBX]}};
}

__asm__(".pushsection .text\n"
        BEGIN_FUNCTION("call_on_stack")
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        END_FUNCTION("call_on_stack")
        /* libgcc knows a signal frame by these very bytes, if no unwind data covers the one before. */
        "    nop\n"
        BEGIN_FUNCTION("return_from_signal")
        "    movq $15, %rax\n"
        "    syscall\n"
        END_FUNCTION("return_from_signal")
        ".popsection\n");

#else

struct registers registers_of_context(const ucontext_t *context)
{
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct registers){{saved->pc, saved->sp, saved->regs[29], saved->regs[30]}};
}

__asm__(".pushsection .text\n"
        ".balign 4\n"
        BEGIN_FUNCTION("call_on_stack")
        "    .cfi_startproc\n"
        "    stp x29, x30, [sp, -16]!\n"
        "    mov x29, sp\n"
        "    .cfi_def_cfa x29, 16\n"
        "    .cfi_offset x29, -16\n"
        "    .cfi_offset x30, -8\n"
        "    mov sp, x2\n"
        "    blr x1\n"
        "    mov sp, x29\n"
        "    ldp x29, x30, [sp], 16\n"
        "    .cfi_def_cfa sp, 0\n"
        "    .cfi_restore x29\n"
        "    .cfi_restore x30\n"
        "    ret\n"
        "    .cfi_endproc\n"
        END_FUNCTION("call_on_stack")
        ".popsection\n");

#endif
// clang-format on
