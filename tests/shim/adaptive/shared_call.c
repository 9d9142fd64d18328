/* Two functions share their hooks' call instructions, and the second comes once the first is
 * retired. */
#include "testing.h"

void hot(void), late(void);

__asm__(".text\n"
        ".macro function name, other\n"
        ".type \\name, @function\n"
        "\\name: .cfi_startproc\n"
        "    push %rbx\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    mov 8(%rsp), %rsi\n"
        "    lea \\name(%rip), %rbx\n"
        "    lea \\name(%rip), %rdi\n"
        ".endm\n"
        "function late\n"
        "    jmp 1f\n"
        "    .cfi_endproc\n"
        ".size late, . - late\n"
        "function hot\n"
        "1:  call __cyg_profile_func_enter@PLT\n"
        "    mov 8(%rsp), %rsi\n"
        "    mov %rbx, %rdi\n"
        "    call __cyg_profile_func_exit@PLT\n"
        "    pop %rbx\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size hot, . - hot\n");

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        late();
    for (int i = 0; i < 400000; i++)
        hot();
    for (int i = 0; i < 7; i++)
        late();
    return 0;
}
