/* setjmp and longjmp of a libc that hides the stack pointer in another way, given by macros. */
#ifndef HIDE
#define HIDE ""
#define REVEAL ""
#endif

__asm__(".globl _setjmp, longjmp\n"
        ".type _setjmp, @function\n"
        ".type longjmp, @function\n"
        "_setjmp:\n"
        "    mov %rbx, 0(%rdi); mov %rbp, 8(%rdi); mov %r12, 16(%rdi)\n"
        "    mov %r13, 24(%rdi); mov %r14, 32(%rdi); mov %r15, 40(%rdi)\n"
        "    lea 8(%rsp), %rax; movabs $0x5bd1e9955bd1e995, %rdx\n"
        "    " HIDE "\n"
        "    mov %rax, 48(%rdi); mov (%rsp), %rax; mov %rax, 56(%rdi)\n"
        "    xor %eax, %eax; ret\n"
        "longjmp:\n"
        "    mov 0(%rdi), %rbx; mov 8(%rdi), %rbp; mov 16(%rdi), %r12\n"
        "    mov 24(%rdi), %r13; mov 32(%rdi), %r14; mov 40(%rdi), %r15\n"
        "    mov 48(%rdi), %rax; movabs $0x5bd1e9955bd1e995, %rdx\n"
        "    " REVEAL "\n"
        "    mov %rax, %rsp; mov %esi, %eax; jmp *56(%rdi)\n");
