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
#ifdef __ARM_FEATURE_PAC_DEFAULT
#define SIGN_RETURN_ADDRESS hint 25; .cfi_window_save /* paciasp */
#define CHECK_RETURN_ADDRESS hint 29; .cfi_window_save /* autiasp */
#else
#define SIGN_RETURN_ADDRESS
#define CHECK_RETURN_ADDRESS
#endif

.macro forward name
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
    hint 34 /* bti c */
    mov x17, x30
    SIGN_RETURN_ADDRESS
    stp x29, x30, [sp, -80]!
    .cfi_adjust_cfa_offset 80
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    add x2, sp, 80
    mov x3, x17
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
    CHECK_RETURN_ADDRESS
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
    forward dlopen
    forward dlmopen
    forward __cxa_begin_catch

/* The linker marks a library as protected only if all its parts are marked. */
.macro property type, bits
    .section .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5 /* The sizes of the name and the rest, and NT_GNU_PROPERTY_TYPE_0. */
    .asciz "GNU"
    .long \type, 4, \bits, 0
.endm

#if defined(__CET__)
    property 0xc0000002, __CET__ & 3
#elif defined(__aarch64__)
    .set features, 0
#ifdef __ARM_FEATURE_BTI_DEFAULT
    .set features, features | 1
#endif
#ifdef __ARM_FEATURE_PAC_DEFAULT
    .set features, features | 2
#endif
#ifdef __ARM_FEATURE_GCS_DEFAULT
    .set features, features | 4
#endif
    .if features
    property 0xc0000000, features
    .endif
#endif

    .section .note.GNU-stack, "", %progbits
