#include "report/output/export/words.h"

#include "base/units.h"
#include "report/model/model.h"

#define WORD(words, number) ((number) < COUNT_OF(words) ? (words)[number] : "unknown")

const char *symbol_kind_word(uint32_t kind)
{
    return kind < SYMBOL_KINDS ? symbol_kind_words[kind] : "unknown";
}

const char *mode_word(uint32_t mode)
{
    return mode < MODES ? mode_words[mode] : "unknown";
}

const char *sample_word(uint32_t sample)
{
    if (sample == SAMPLE_NONE)
        return NULL;
    return sample < SAMPLE_KINDS ? sample_words[sample] : "unknown";
}

const char *thread_kind_word(uint32_t kind)
{
    return kind == THREAD_UNCOVERED ? "uncovered" : kind == THREAD_FIBER ? "fiber" : "thread";
}

const char *datum_type_word(uint32_t type)
{
    static const char *const words[] = {"none", "integer", "integer", "double", "string", "bytes"};
    return WORD(words, type);
}

const char *event_kind_word(uint32_t kind)
{
    static const char *const words[] = {"call", "instant", "gauge", "flow", "record"};
    return WORD(words, kind);
}

const char *unit_word(uint32_t unit, const char *for_counts)
{
    if (unit == UNIT_COUNT)
        return for_counts;
    return unit == UNIT_BYTES ? "bytes" : "nanoseconds";
}
