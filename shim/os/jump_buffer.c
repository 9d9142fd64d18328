/*
 * Every glibc so far XORs the pointer with a secret and may rotate it. Where the secret is kept and
 * how far it rotates differ between versions, so both are derived from real calls of setjmp.
 */
#include "shim/os/jump_buffer.h"

#include "shim/os/machine.h"

enum {
#if defined(__x86_64__)
    SP_SLOT = 6,
#else
    SP_SLOT = 13,
#endif
    PROBES = 5 /* Two give the secret and the rotation, and the rest check them. */
};

struct probe {
    uintptr_t sp, hidden;
};

static enum {
    UNTRIED,
    KNOWN,
    UNKNOWN
} state;
static uintptr_t secret;
static unsigned rotation;

static uintptr_t rotate_right(uintptr_t value, unsigned bits)
{
    return value >> bits | value << (-bits & 63);
}

static NEVER_INLINE struct probe probe_below(setjmp_function *real_setjmp, size_t depth)
{
    jmp_buf buffer;
    struct registers registers;
    __asm__ volatile("" : : "r"(__builtin_alloca(depth)));
    registers_capture(&registers);
    real_setjmp(buffer);
    return (struct probe){registers.value[REGISTER_SP], (uintptr_t)buffer->__jmpbuf[SP_SLOT]};
}

static uintptr_t implied_secret(struct probe probe, unsigned bits)
{
    return rotate_right(probe.hidden, bits) ^ probe.sp;
}

void jump_buffer_learn(setjmp_function *real_setjmp)
{
    if (LOAD(state) != UNTRIED)
        return;
    struct probe probes[PROBES];
    for (size_t i = 0; i < PROBES; i++)
        probes[i] = probe_below(real_setjmp, 16 + i * i * 48);
    for (unsigned bits = 0; bits < 64; bits++) {
        size_t agreeing = 0;
        for (size_t i = 0; i < PROBES; i++)
            agreeing += implied_secret(probes[i], bits) == implied_secret(probes[0], bits);
        if (agreeing == PROBES) {
            secret = implied_secret(probes[0], bits);
            rotation = bits;
            PUBLISH(state, KNOWN);
            return;
        }
    }
    PUBLISH(state, UNKNOWN);
}

uintptr_t jump_buffer_sp(const struct __jmp_buf_tag *buffer)
{
    if (LOAD(state) != KNOWN)
        return 0;
    return rotate_right((uintptr_t)buffer->__jmpbuf[SP_SLOT], rotation) ^ secret;
}
