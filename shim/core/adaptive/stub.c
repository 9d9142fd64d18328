#include "shim/core/adaptive/stub.h"

#if defined(__x86_64__)
#include "shim/core/adaptive/counts.h"
#include "shim/core/compiler_hooks.h"
#include "shim/os/private.h"
#include "shim/os/text.h"

#include <sys/mman.h>

enum {
    FARTHEST_STEP = 96, /* Of 127, which leaves room for the size of the module. */
    MAPPING_SIZE = 2 * MIN_PAGE_SIZE,
    STUB_SIZE = 128
};

static struct stub {
    struct stub *next;
    uintptr_t target, address;
    bool is_slot;
} * stubs;

/* The four bytes before `stub_after_load` and the eight before `stub_end` are filled in. */
extern HIDDEN const char stub_start[], stub_after_load[], stub_end[];

/* As counts_add_fast, if the thread's fast path is that of adaptive mode. Else the hook decides. */
__attribute__((used)) static void define_stub(void)
{
    __asm__(".pushsection .rodata\n"
            ".globl stub_start, stub_after_load, stub_end\n"
            ".hidden stub_start, stub_after_load, stub_end\n"
            "stub_start: mov %%fs:0, %%rax\n"
            "stub_after_load: test %%rax, %%rax\n"
            "    jz 4f\n"
            "    mov %c[epoch](%%rax), %%rdx\n"
            "    mov (%%rdx), %%rdx\n"
            "    xor (%%rax), %%rdx\n"
            "    mov %%edi, %%ecx\n"
            "    and %[mask], %%ecx\n"
            "    cmp %[adaptive], %%rdx\n"
            "    jne 3f\n"
            "1:  cmp %%rdi, %c[table](%%rax, %%rcx)\n"
            "    jne 2f\n"
            "    mov %c[table] + 8(%%rax, %%rcx), %%rax\n"
            "    incq (%%rax)\n"
            "    ret\n"
            "2:  add $16, %%ecx\n"
            "    cmpq $0, %c[table] - 16(%%rax, %%rcx)\n"
            "    jne 1b\n"
            "3:  cmp %[idle], %%rdx\n"
            "    jne 4f\n"
            "    ret\n"
            "4:  jmp *0(%%rip)\n"
            "    .quad 0\n"
            "stub_end:\n"
            ".popsection"
            :
            : [epoch] "i"(offsetof(struct thread, epoch)), [mask] "i"(COUNTERS_MASK),
              [table] "i"(COUNTERS_OFFSET), [adaptive] "i"(PATH_ADAPTIVE), [idle] "i"(PATH_IDLE));
}

/* The page is never writable: like the program's code, it is written through the descriptor. */
static bool write_stub(const struct code *code, uintptr_t address, bool is_slot)
{
    char bytes[STUB_SIZE];
    size_t size = (size_t)(stub_end - stub_start);
    int32_t offset = (int32_t)((char *)&this_thread - (char *)__builtin_thread_pointer());
    uintptr_t hook = (uintptr_t)__cyg_profile_func_enter;
    memcpy(bytes, stub_start, size);
    memcpy(bytes + (stub_after_load - stub_start) - sizeof offset, &offset, sizeof offset);
    memcpy(bytes + size - sizeof hook, &hook, sizeof hook);
    uintptr_t start = is_slot ? (address + STUB_SIZE) & -(uintptr_t)STUB_SIZE : address;
    return code_write(code, start, bytes, size) == 0 &&
           (!is_slot || code_write(code, address, &start, sizeof start) == 0);
}

/* Below the module, away from the stack. Above one that lies too low for that, as far as can be. */
static uintptr_t map_near(uintptr_t target)
{
    bool is_low = target >> STUB_STEP_BITS <= FARTHEST_STEP;
    for (uintptr_t step = FARTHEST_STEP; step > 0; step--) {
        uintptr_t address = target + ((is_low ? step : -step) << STUB_STEP_BITS);
        uintptr_t page = address & -(uintptr_t)MIN_PAGE_SIZE;
        long result = SYS(SYS_mmap, page, MAPPING_SIZE, PROT_READ | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        if ((uintptr_t)result == page)
            return address;
        if (!system_failed(result)) /* An emulator may ignore the flag. */
            system_unmap((void *)result, MAPPING_SIZE);
    }
    return 0;
}

uintptr_t stub_for(const struct code *code, uintptr_t target, bool is_slot)
{
    for (const struct stub *stub = LOAD(stubs); stub; stub = stub->next)
        if (stub->target == target && stub->is_slot == is_slot)
            return stub->address;
    struct stub *stub = private_allocate(sizeof *stub);
    if (!stub)
        return 0;
    uintptr_t address = map_near(target);
    address = address && write_stub(code, address, is_slot) ? address : 0;
    *stub = (struct stub){NULL, target, address, is_slot};
    PUSH_SHARED(stubs, stub, next);
    return address;
}

bool stub_holds(uintptr_t address)
{
    for (const struct stub *stub = LOAD(stubs); stub; stub = stub->next)
        if (stub->address && address - stub->address < 2 * STUB_SIZE)
            return true;
    return false;
}
#else
bool stub_holds(uintptr_t address)
{
    (void)address;
    return false;
}
#endif
