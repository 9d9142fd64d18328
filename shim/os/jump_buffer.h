/* The stack pointer in a jmp_buf, which glibc hides behind a secret. */
#ifndef SHIM_OS_JUMP_BUFFER_H
#define SHIM_OS_JUMP_BUFFER_H

#include <setjmp.h>
#include <stdint.h>

typedef int setjmp_function(struct __jmp_buf_tag *buffer);

/* Finds out how this _setjmp hides it. Only the first call does anything. */
void jump_buffer_learn(setjmp_function *real_setjmp);
/* 0 if it is hidden in a way that we don't know. */
uintptr_t jump_buffer_sp(const struct __jmp_buf_tag *buffer);

#endif
