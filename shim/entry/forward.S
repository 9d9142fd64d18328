/*
 * Each wrapper calls `before_NAME(first argument, second argument, stack pointer, return address)`
 * and jumps to the function that it returns. It leaves no frame of its own, which a second return
 * from vfork or to a saved context would find overwritten.
 */
#if defined(__x86_64__)
.macro forward name
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    endbr64
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    lea 64(%rsp), %rdx
    mov 56(%rsp), %rcx
    call before_\name
    mov %rax, %r11
    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
    .cfi_endproc
    .size \name, . - \name
.endm
#else
.macro forward name
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
    stp x29, x30, [sp, -80]!
    .cfi_adjust_cfa_offset 80
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    add x2, sp, 80
    mov x3, x30
    bl before_\name
    mov x16, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldp x29, x30, [sp], 80
    .cfi_adjust_cfa_offset -80
    .cfi_restore x29
    .cfi_restore x30
    br x16
    .cfi_endproc
    .size \name, . - \name
.endm
#endif

    .text
    .balign 16
    forward setjmp
    forward _setjmp
    forward __sigsetjmp
    forward longjmp
    forward _longjmp
    forward siglongjmp
    forward __longjmp_chk
    forward makecontext
    forward setcontext
    forward swapcontext
    forward vfork
    forward __cxa_begin_catch

    .section .note.GNU-stack, "", %progbits
