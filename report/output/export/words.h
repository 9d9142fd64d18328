/* The model's enums as exports spell them. */
#ifndef REPORT_OUTPUT_EXPORT_WORDS_H
#define REPORT_OUTPUT_EXPORT_WORDS_H

#include <stdint.h>

const char *symbol_kind_word(uint32_t kind);
const char *mode_word(uint32_t mode);
const char *sample_word(uint32_t sample); /* NULL for SAMPLE_NONE. */
const char *thread_kind_word(uint32_t kind);
const char *datum_type_word(uint32_t type);
const char *event_kind_word(uint32_t kind);
const char *unit_word(uint32_t unit, const char *for_counts);

#endif
