/* The operands of unwind data: numbers, registers and DWARF expressions. */
#ifndef SHIM_CORE_UNWIND_UNWIND_EXPRESSION_H
#define SHIM_CORE_UNWIND_UNWIND_EXPRESSION_H

#include "shim/core/unwind/rule.h"

/* Bytes that may be damaged or unmapped. After a failure, every read gives 0. */
struct unwind_input {
    struct peeker *peeker;
    uintptr_t at, end;
    bool failed;
};

uint64_t unwind_read(struct unwind_input *input, size_t size); /* Of up to 8 bytes. */
uint64_t unwind_read_unsigned(struct unwind_input *input);     /* LEB128. */
uint64_t unwind_read_signed(struct unwind_input *input);

/* The enum register_name for a DWARF register number, or BASE_UNKNOWN. */
unsigned unwind_register(uint64_t number);

/* These give a term with BASE_UNKNOWN for a value that no term can express. */
struct term term_at(unsigned base, int64_t offset);
struct term term_plus(struct term term, int64_t offset);
struct term term_loaded(struct term address);
/* Reads an expression, with its length before it, and gives its value at this pc. */
struct term unwind_expression(struct unwind_input *input, uintptr_t pc);

#endif
