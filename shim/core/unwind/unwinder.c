/*
 * Reads the call frame information in .eh_frame (DWARF 5, section 6.4), for the few registers that
 * a rule follows. An unwinding library would need the program's loader, heap and thread-local room.
 */
#include "shim/core/unwind/unwinder.h"

#include "shim/core/unwind/unwind_expression.h"
#include "shim/os/extent.h"

enum instruction {
    CFA_NOP,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_AARCH64_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE,
    /* These hold an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0
};

enum {
    MOST_REMEMBERED_ROWS = 8,
    LONGEST_AUGMENTATION = 8
};

#if defined(__x86_64__)
#define RETURN_ADDRESS REGISTER_PC
#else
#define RETURN_ADDRESS REGISTER_OTHER
#endif

/* The rules at one instruction. Here BASE_CALLER_SP stands for the CFA. */
struct row {
    struct term cfa;
    struct term saved[BASE_UNKNOWN + 1]; /* The last takes the registers that are not followed. */
    bool is_outermost;
    bool saves_result; /* Only code that hands an exception to its landing pad saves register 0. */
};

struct frame_program {
    struct unwind_input input;
    uintptr_t pc, location;

    /* From the common information entry (CIE). */
    uint64_t code_factor;
    int64_t data_factor;
    size_t pointer_size;
    bool has_augmentation, is_signal_frame;

    struct row row, initial, remembered[MOST_REMEMBERED_ROWS];
    unsigned remembered_count;
};

static unsigned read_register(struct frame_program *program)
{
    return unwind_register(unwind_read_unsigned(&program->input));
}

static int64_t read_offset(struct frame_program *program, bool is_signed)
{
    struct unwind_input *input = &program->input;
    uint64_t factored = is_signed ? unwind_read_signed(input) : unwind_read_unsigned(input);
    return (int64_t)(factored * (uint64_t)program->data_factor);
}

/* False if the instruction is not about where a register is saved. */
static bool define_register(struct frame_program *program, unsigned instruction, unsigned name)
{
    struct term *saved = &program->row.saved[name];
    bool is_signed = instruction == CFA_OFFSET_EXTENDED_SF || instruction == CFA_VAL_OFFSET_SF;
    switch (instruction) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        *saved = term_loaded(term_at(BASE_CALLER_SP, read_offset(program, is_signed)));
        break;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        *saved = term_at(BASE_CALLER_SP, read_offset(program, is_signed));
        break;
    case CFA_EXPRESSION:
        *saved = term_loaded(unwind_expression(&program->input, program->pc));
        break;
    case CFA_VAL_EXPRESSION:
        *saved = unwind_expression(&program->input, program->pc);
        break;
    case CFA_REGISTER:
        *saved = term_at(read_register(program), 0);
        break;
    case CFA_RESTORE_EXTENDED:
        *saved = program->initial.saved[name];
        break;
    case CFA_SAME_VALUE:
        *saved = term_at(name, 0);
        break;
    case CFA_UNDEFINED:
        *saved = term_at(BASE_UNKNOWN, 0);
        break;
    default:
        return false;
    }
    if (name == RETURN_ADDRESS)
        program->row.is_outermost = instruction == CFA_UNDEFINED;
    return true;
}

static void define_cfa(struct frame_program *program, unsigned instruction)
{
    struct term *cfa = &program->row.cfa;
    bool keeps_base = instruction == CFA_DEF_CFA_OFFSET || instruction == CFA_DEF_CFA_OFFSET_SF;
    unsigned base = keeps_base ? cfa->base : read_register(program);
    int64_t offset = cfa->offset;
    if (instruction == CFA_DEF_CFA_SF || instruction == CFA_DEF_CFA_OFFSET_SF)
        offset = read_offset(program, true);
    else if (instruction != CFA_DEF_CFA_REGISTER)
        offset = (int64_t)unwind_read_unsigned(&program->input);
    *cfa = term_at(base, offset);
}

/* False for an unknown instruction, or one that can't be followed. */
static bool execute(struct frame_program *program, unsigned instruction)
{
    unsigned operand = instruction & 0x3f;
    switch (instruction == operand ? instruction : instruction - operand) {
    case CFA_ADVANCE_LOC:
        program->location += operand * program->code_factor;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        program->location += program->code_factor *
                             unwind_read(&program->input, 1U << (instruction - CFA_ADVANCE_LOC1));
        return true;
    case CFA_OFFSET:
        program->row.saves_result |= operand == 0;
        return define_register(program, CFA_OFFSET_EXTENDED, unwind_register(operand));
    case CFA_RESTORE:
        return define_register(program, CFA_RESTORE_EXTENDED, unwind_register(operand));
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
        define_cfa(program, instruction);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        program->row.cfa = unwind_expression(&program->input, program->pc);
        return true;
    case CFA_REMEMBER_STATE:
        if (program->remembered_count == MOST_REMEMBERED_ROWS)
            return false;
        program->remembered[program->remembered_count++] = program->row;
        return true;
    case CFA_RESTORE_STATE:
        if (program->remembered_count == 0)
            return false;
        program->row = program->remembered[--program->remembered_count];
        return true;
    case CFA_GNU_ARGS_SIZE:
        unwind_read_unsigned(&program->input);
        return true;
    case CFA_NOP:
    case CFA_AARCH64_NEGATE_RA_STATE: /* rule_apply strips every return address. */
        return true;
    default:
        return define_register(program, instruction, read_register(program));
    }
}

/* Runs the rest of the entry, up to the row that covers the pc. */
static bool run(struct frame_program *program)
{
    struct unwind_input *input = &program->input;
    while (!input->failed && input->at < input->end && program->location <= program->pc)
        input->failed |= !execute(program, (unsigned)unwind_read(input, 1));
    return !input->failed;
}

/* Both kinds of entry start with their length and a link, which is returned. */
static uint32_t open_entry(struct unwind_input *input, uintptr_t entry)
{
    input->at = entry;
    input->end = entry + sizeof(uint32_t);
    uint64_t length = unwind_read(input, sizeof(uint32_t));
    input->failed |= length == UINT32_MAX; /* The 64-bit form, which no linker puts here. */
    input->end += length;
    return (uint32_t)unwind_read(input, sizeof(uint32_t));
}

/* The size of a pointer, from the DW_EH_PE byte that comes next. */
static size_t read_pointer_size(struct unwind_input *input)
{
    uint64_t format = unwind_read(input, 1) & 7;
    input->failed |= format == 1 || format > 4;
    return format < 2 || format > 4 ? sizeof(uintptr_t) : 1U << (format - 1);
}

static void read_augmentation(struct frame_program *program, const char *letters)
{
    struct unwind_input *input = &program->input;
    uint64_t length = unwind_read_unsigned(input);
    uintptr_t end = input->at + length;
    for (; *letters; letters++) {
        if (*letters == 'R')
            program->pointer_size = read_pointer_size(input);
        else if (*letters == 'P')
            unwind_read(input, read_pointer_size(input));
        else if (*letters == 'L')
            unwind_read(input, 1);
        else if (*letters == 'S')
            program->is_signal_frame = true;
    }
    input->at = end;
}

static bool run_common_entry(struct frame_program *program, uintptr_t entry)
{
    struct unwind_input *input = &program->input;
    uint32_t link = open_entry(input, entry);
    uint64_t version = unwind_read(input, 1);
    char letters[LONGEST_AUGMENTATION + 1] = "";
    size_t count = 0;
    while ((letters[count] = (char)unwind_read(input, 1)))
        if (count++ == LONGEST_AUGMENTATION)
            return false;
    program->has_augmentation = letters[0] == 'z';
    program->code_factor = unwind_read_unsigned(input);
    program->data_factor = (int64_t)unwind_read_signed(input);
    if (link != 0 || (version != 1 && version != 3) || (count && !program->has_augmentation) ||
        read_register(program) != RETURN_ADDRESS)
        return false;
    program->pointer_size = sizeof(uintptr_t);
    if (program->has_augmentation)
        read_augmentation(program, letters + 1);
    program->row.cfa = term_at(BASE_UNKNOWN, 0);
    for (unsigned name = 0; name < REGISTER_COUNT; name++)
        program->row.saved[name] = term_at(name == REGISTER_SP ? BASE_CALLER_SP : name, 0);
    bool ran = run(program);
    program->initial = program->row;
    return ran;
}

static bool run_function_entry(struct frame_program *program, struct eh_frame_entry entry)
{
    struct unwind_input *input = &program->input;
    uintptr_t common = entry.address + sizeof(uint32_t) - open_entry(input, entry.address);
    program->location = entry.function;
    if (!run_common_entry(program, common))
        return false;
    open_entry(input, entry.address);
    unwind_read(input, program->pointer_size); /* The function's start, which the table gave. */
    if (program->pc - entry.function >= unwind_read(input, program->pointer_size))
        return false;
    uint64_t augmentation_length = program->has_augmentation ? unwind_read_unsigned(input) : 0;
    input->at += augmentation_length;
    return run(program);
}

/* Replaces the CFA in a term. One that must be loaded is the caller's stack pointer. */
static struct term resolve(struct term term, struct term cfa, unsigned name)
{
    if (term.base != BASE_CALLER_SP || (cfa.loaded && name != REGISTER_SP))
        return term;
    struct term address = term_plus(cfa, term.offset);
    return term.loaded ? term_loaded(address) : address;
}

static bool peek_for_search(void *peeker, uintptr_t address, void *bytes, size_t size)
{
    return peek(peeker, address, bytes, size);
}

void unwinder_describe(uintptr_t pc, struct peeker *peeker, struct rule *rule)
{
    struct eh_frame_entry entry = eh_frame_search(pc, peek_for_search, peeker);
    struct frame_program program = {.input.peeker = peeker, .pc = pc};
    if (!entry.address || !run_function_entry(&program, entry))
        return;
    struct row *row = &program.row;
    row->saved[REGISTER_PC] = row->saved[RETURN_ADDRESS];
    for (unsigned name = 0; name < REGISTER_COUNT; name++)
        rule->caller[name] = resolve(row->saved[name], row->cfa, name);
    rule->into_function = (uint32_t)(pc - entry.function);
    rule->lands_exceptions = row->saves_result && rule->owner == OWNER_PROGRAM;
    if (row->is_outermost)
        rule->kind = RULE_OUTERMOST;
    else
        rule->kind = program.is_signal_frame ? RULE_SIGNAL : RULE_CALL;
}
