/* What C can't express. In a C file, the compiler adds the notes for control-flow protection. */
#include "shim/preload/openmp/openmp.h"

#define TEXT(number) #number
#define NUMBER(macro) TEXT(macro)

#define FUNCTION(name, body)                                                        \
    __asm__(".pushsection .text\n.balign 16\n.globl " #name "\n.hidden " #name "\n" \
            ".type " #name ", %function\n" #name ":\n.cfi_startproc\n" body "\n"    \
            ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection")

#define THUNKS(body)                        \
    FUNCTION(                               \
        task_thunks,                        \
        ".set .Lindex, 0\n.rept " NUMBER(   \
            MOST_CONSTRUCTS) "\n" body "\n" \
                             ".balign " NUMBER(THUNK_SIZE) "\n.set .Lindex, .Lindex + 1\n.endr")

// clang-format off
#if defined(__x86_64__)
FUNCTION(call_with_arguments,
    "    push %rbp\n"
    "    .cfi_def_cfa_offset 16\n"
    "    .cfi_offset %rbp, -16\n"
    "    mov %rsp, %rbp\n"
    "    .cfi_def_cfa_register %rbp\n"
    "    mov %rdx, %r11\n"
    "    cmp $4, %rcx\n"
    "    jbe 2f\n"
    "    test $1, %cl\n"
    "    jz 1f\n"
    "    push %rax\n" /* Keeps the stack aligned. */
    "1:  push -8(%r8, %rcx, 8)\n"
    "    dec %rcx\n"
    "    cmp $4, %rcx\n"
    "    ja 1b\n"
    "2:  mov (%r8), %rdx\n"
    "    mov 8(%r8), %rcx\n"
    "    mov 24(%r8), %r9\n"
    "    mov 16(%r8), %r8\n"
    "    xor %eax, %eax\n"
    "    call *%r11\n"
    "    leave\n"
    "    .cfi_def_cfa %rsp, 8\n"
    "    ret");

THUNKS("endbr64\n mov $.Lindex, %edx\n jmp task_run");
#else
FUNCTION(call_with_arguments,
    "    stp x29, x30, [sp, -16]!\n"
    "    .cfi_def_cfa_offset 16\n"
    "    .cfi_offset x29, -16\n"
    "    .cfi_offset x30, -8\n"
    "    mov x29, sp\n"
    "    .cfi_def_cfa_register x29\n"
    "    mov x9, x2\n"
    "    mov x10, x4\n"
    "    subs x11, x3, 6\n"
    "    b.ls 2f\n"
    "    sub x12, sp, x11, lsl 3\n"
    "    and sp, x12, -16\n"
    "    add x12, x10, 48\n"
    "1:  subs x11, x11, 1\n"
    "    ldr x13, [x12, x11, lsl 3]\n"
    "    str x13, [sp, x11, lsl 3]\n"
    "    b.ne 1b\n"
    "2:  ldp x2, x3, [x10]\n"
    "    ldp x4, x5, [x10, 16]\n"
    "    ldp x6, x7, [x10, 32]\n"
    "    blr x9\n"
    "    mov sp, x29\n"
    "    ldp x29, x30, [sp], 16\n"
    "    .cfi_def_cfa sp, 0\n"
    "    .cfi_restore x29\n"
    "    .cfi_restore x30\n"
    "    ret");

THUNKS("hint 34\n mov w2, .Lindex\n b task_run"); /* bti c */
#endif
// clang-format on
