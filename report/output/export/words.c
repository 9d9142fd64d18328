#include "report/output/export/words.h"

#include "report/model/model.h"
#include "report/model/units.h"

#define WORD(words, number) ((number) < COUNT_OF(words) ? (words)[number] : "unknown")

const char *symbol_kind_word(uint32_t kind)
{
    static const char *const words[] = {"function", "span", "sampled", "marker"};
    return WORD(words, kind);
}

const char *mode_word(uint32_t mode)
{
    static const char *const words[] = {"exact", "count", "adaptive"};
    return WORD(words, mode);
}

const char *sample_word(uint32_t sample)
{
    static const char *const words[] = {NULL, "cpu", "wall", "alloc", "custom"};
    return WORD(words, sample);
}

const char *thread_kind_word(uint32_t kind)
{
    return kind == THREAD_FIBER ? "fiber" : "thread";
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
