#include "shim/core/unwind/unwind_expression.h"

/* What compilers, linkers and glibc use: for realigned stacks, PLT stubs and signal frames. */
enum operation {
    OP_DEREF = 0x06,
    OP_AND = 0x1a,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f
};

enum {
    OFFSET_LIMIT = 1 << 27,
    DEEPEST_STACK = 8
};

uint64_t unwind_read(struct unwind_input *input, size_t size)
{
    uint64_t value = 0;
    input->failed = input->failed || input->at + size > input->end ||
                    !peek(input->peeker, input->at, &value, size);
    input->at += size;
    return input->failed ? 0 : value;
}

static uint64_t read_leb128(struct unwind_input *input, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = unwind_read(input, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte & 0x40 ? value | ~0x7fULL << shift : value;
    }
    input->failed = true;
    return 0;
}

uint64_t unwind_read_unsigned(struct unwind_input *input)
{
    return read_leb128(input, false);
}

uint64_t unwind_read_signed(struct unwind_input *input)
{
    return read_leb128(input, true);
}

unsigned unwind_register(uint64_t number)
{
#if defined(__x86_64__)
    static const uint8_t numbers[REGISTER_COUNT] = {
        [REGISTER_PC] = 16, [REGISTER_SP] = 7, [REGISTER_FP] = 6, [REGISTER_OTHER] = 3};
#else
    static const uint8_t numbers[REGISTER_COUNT] = {
        [REGISTER_PC] = 32, [REGISTER_SP] = 31, [REGISTER_FP] = 29, [REGISTER_OTHER] = 30};
#endif
    for (unsigned name = 0; name < REGISTER_COUNT; name++)
        if (numbers[name] == number)
            return name;
    return BASE_UNKNOWN;
}

struct term term_at(unsigned base, int64_t offset)
{
    if (offset <= -OFFSET_LIMIT || offset >= OFFSET_LIMIT)
        return (struct term){.base = BASE_UNKNOWN};
    return (struct term){.base = base, .offset = (int32_t)offset};
}

struct term term_plus(struct term term, int64_t offset)
{
    if (offset == 0)
        return term;
    return term_at(term.loaded ? BASE_UNKNOWN : term.base,
                   (int64_t)((uint64_t)offset + (uint64_t)(int64_t)term.offset));
}

struct term term_loaded(struct term address)
{
    if (address.loaded)
        return term_at(BASE_UNKNOWN, 0);
    address.loaded = true;
    return address;
}

/* The pc is known, so it is a number. Other registers stay terms until a sample is taken. */
struct value {
    bool is_number;
    union {
        uint64_t number;
        struct term term;
    };
};

static struct value number_value(uint64_t number)
{
    return (struct value){.is_number = true, .number = number};
}

/* Replaces `a` with the result. False for an unknown operation, or a result that is no term. */
static bool combine(unsigned operation, struct value *a, struct value b)
{
    if (!b.is_number || (!a->is_number && operation != OP_PLUS))
        return false;
    if (!a->is_number)
        a->term = term_plus(a->term, (int64_t)b.number);
    else if (operation == OP_PLUS)
        a->number += b.number;
    else if (operation == OP_AND)
        a->number &= b.number;
    else if (operation == OP_SHL && b.number < 64)
        a->number <<= b.number;
    else if (operation == OP_GE)
        a->number = (int64_t)a->number >= (int64_t)b.number;
    else
        return false;
    return true;
}

/* Returns the stack's new depth, or 0 on failure. There must be room for one more value. */
static unsigned operate(struct unwind_input *input, uintptr_t pc, struct value *stack,
                        unsigned depth)
{
    unsigned operation = (unsigned)unwind_read(input, 1);
    if (operation >= OP_LIT0 && operation <= OP_LIT31) {
        stack[depth] = number_value(operation - OP_LIT0);
        return depth + 1;
    }
    if (operation >= OP_BREG0 && operation <= OP_BREG31) {
        unsigned name = unwind_register(operation - OP_BREG0);
        uint64_t offset = unwind_read_signed(input);
        stack[depth] = name == REGISTER_PC ? number_value(pc + offset)
                                           : (struct value){.term = term_at(name, (int64_t)offset)};
        return depth + 1;
    }
    if (depth == 0)
        return 0;
    struct value *top = &stack[depth - 1];
    if (operation == OP_DEREF && !top->is_number) {
        top->term = term_loaded(top->term);
        return depth;
    }
    if (operation == OP_PLUS_UCONST)
        return combine(OP_PLUS, top, number_value(unwind_read_unsigned(input))) ? depth : 0;
    return depth > 1 && combine(operation, top - 1, *top) ? depth - 1 : 0;
}

struct term unwind_expression(struct unwind_input *input, uintptr_t pc)
{
    uint64_t length = unwind_read_unsigned(input);
    input->failed |= length > input->end - input->at;
    struct unwind_input body = {input->peeker, input->at, input->at + length, input->failed};
    input->at = body.end;
    struct value stack[DEEPEST_STACK];
    unsigned depth = 0;
    do
        depth = depth < DEEPEST_STACK ? operate(&body, pc, stack, depth) : 0;
    while (depth > 0 && body.at < body.end);
    if (depth == 0 || body.failed || stack[depth - 1].is_number)
        return term_at(BASE_UNKNOWN, 0);
    return stack[depth - 1].term;
}
