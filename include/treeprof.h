/*
 * treeprof.h: spans, tags, records and counters for the treeprof profiler.
 * SPDX-License-Identifier: MIT
 *
 * Copy this file into your project: C11 or C++11, gcc or clang, and nothing to link. Every form
 * does nothing until libtreeprof.so is preloaded, and this copy works with every later release.
 *
 * - Names, keys and units are string literals. Tags and values are copied before the form returns.
 * - A tag is an integer or a string; a value may also be floating-point. In C++ a string is also a
 *   std::string, or any class with data() and size(). A NULL string reads "(null)". Tags are cut
 *   at 256 bytes, and values at 4,096.
 * - Arguments are evaluated once, with or without the shim. With TREEPROF_DISABLE defined, the
 *   macros leave no code and evaluate nothing but the expression of TREEPROF_MEASURE.
 * - Any thread may use any form. Misuse never harms the program: the report counts what it drops.
 * - Names that end in an underscore are private.
 */
#ifndef TREEPROF_H
#define TREEPROF_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A span from here to the end of the block, however that is left. */
#define TREEPROF_SPAN(name) TREEPROF_SCOPE_(treeprof_begin_(TREEPROF_BLOCK_(name)))

/* The same, with one node per tag. */
#define TREEPROF_SPAN_TAGGED(name, tag) \
    TREEPROF_SCOPE_(treeprof_begin_tagged_(TREEPROF_BLOCK_(name), TREEPROF_VALUE_(tag)))

/* No span when the condition is false. */
#define TREEPROF_SPAN_IF(condition, name) \
    TREEPROF_SCOPE_((condition) ? treeprof_begin_(TREEPROF_BLOCK_(name)) : treeprof_handle_(0))

/* Times each thread's entries 1, n + 1, 2n + 1...; a treeprof_policy decides about the others. */
#define TREEPROF_SPAN_SAMPLED(name, n, policy) \
    TREEPROF_SAMPLED_(name, treeprof_no_value_(), n, policy)
#define TREEPROF_SPAN_SAMPLED_TAGGED(name, tag, n, policy) \
    TREEPROF_SAMPLED_(name, TREEPROF_VALUE_(tag), n, policy)

/* When the condition is true, this thread records nothing to the end of the block. */
#define TREEPROF_SUPPRESS_IF(condition) \
    TREEPROF_SCOPE_((condition) ? treeprof_suppress_() : treeprof_handle_(0))

/* A span named after the function. If that is instrumented too, reports show one node. */
#define TREEPROF_FUNCTION() \
    TREEPROF_SCOPE_(        \
        treeprof_begin_(TREEPROF_SITE_(__func__, TREEPROF_SITE_SCOPED | TREEPROF_SITE_FUNCTION)))

/* Times an expression, which may be void, and yields its value (in C++, never a reference). */
#define TREEPROF_MEASURE(name, ...) TREEPROF_MEASURE_(name, __VA_ARGS__)

/*
 * Spans by hand: `treeprof_span s = TREEPROF_BEGIN("a"); TREEPROF_PIVOT(&s, "b");
 * TREEPROF_END(&s);`. A pivot ends the span and begins the next. Ending a span ends those opened
 * inside it and zeroes the handle, so a second end does nothing. Ended from inside a function that
 * was called within it, a span closes when that function returns. Never ended, or ended on another
 * thread, it closes with the function or span around it.
 */
#define TREEPROF_BEGIN(name) treeprof_begin_(TREEPROF_SITE_("" name, 0))
#define TREEPROF_PIVOT(span, name) TREEPROF_DO_(treeprof_pivot_(span, TREEPROF_SITE_("" name, 0)))
#define TREEPROF_END(span) TREEPROF_DO_(treeprof_end_(span))

/*
 * The next forms apply to the current node: the innermost open span or instrumented function, or
 * `[top level]` if there is none. This one moves the current call's count, and all that follows in
 * the call, to the node for the tag. Earlier time and children stay on the untagged node.
 */
#define TREEPROF_TAG(tag) TREEPROF_DO_(treeprof_tag_(TREEPROF_VALUE_(tag)))

/* Appends a value, or `size` bytes. A node keeps its first 64 records and counts the rest. */
#define TREEPROF_RECORD(key, value) TREEPROF_DO_(treeprof_record_("" key, TREEPROF_VALUE_(value)))
#define TREEPROF_RECORD_BYTES(key, bytes, size) \
    TREEPROF_DO_(treeprof_record_("" key, treeprof_sized_(TREEPROF_TYPE_BYTES, bytes, size)))

/* Adds to an unsigned 64-bit counter, which stops at its maximum. */
#define TREEPROF_COUNT(key, delta) TREEPROF_DO_(treeprof_count_("" key, delta))

/* When the condition is false, the other arguments are not evaluated. */
#define TREEPROF_RECORD_IF(condition, key, value) \
    TREEPROF_DO_((condition) ? TREEPROF_RECORD(key, value) : (void)0)
#define TREEPROF_COUNT_IF(condition, key, delta) \
    TREEPROF_DO_((condition) ? TREEPROF_COUNT(key, delta) : (void)0)

/* An instant on the timeline. With or without a timeline, it is counted on the current node. */
#define TREEPROF_EVENT(name) TREEPROF_DO_(treeprof_event_("" name, treeprof_no_value_()))
#define TREEPROF_EVENT_TAGGED(name, tag) \
    TREEPROF_DO_(treeprof_event_("" name, TREEPROF_VALUE_(tag)))

/* On the timeline only: a number over time, and a link between the spans that give one id. */
#define TREEPROF_GAUGE(key, value, unit) \
    TREEPROF_DO_(treeprof_gauge_("" key, TREEPROF_VALUE_(value), "" unit))
#define TREEPROF_FLOW(id) TREEPROF_DO_(treeprof_flow_(id))

/* All zeros is a span that has ended. */
typedef struct treeprof_span {
    uint64_t id;
} treeprof_span;

#ifdef __cplusplus
extern "C" {
#endif

/* The interface to the shim. Frozen: the table only ever grows at its end. */

#define TREEPROF_API_VERSION 1

/* What happens to the entries of a sampled span that are not timed. */
enum treeprof_policy {
    TREEPROF_SKIP,      /* No node: children attach to the parent. */
    TREEPROF_SUPPRESS,  /* Nothing inside is recorded, functions included. */
    TREEPROF_COUNT_ONLY /* Counted with no clock read: its own time stays with its parent. */
};

enum treeprof_type {
    TREEPROF_TYPE_NONE,
    TREEPROF_TYPE_SIGNED,
    TREEPROF_TYPE_UNSIGNED,
    TREEPROF_TYPE_DOUBLE,
    TREEPROF_TYPE_STRING,
    TREEPROF_TYPE_BYTES
};

/* The length of a string that ends at its NUL. */
#define TREEPROF_UNTIL_NUL 0xffffffffU

/* Passed in two registers. `bits` is the number, a double's bits, or the address of the bytes. */
struct treeprof_value {
    uint64_t bits;
    uint32_t type;
    uint32_t length;
};

enum treeprof_site_flag {
    TREEPROF_SITE_SCOPED = 1,  /* Ends with its block. */
    TREEPROF_SITE_FUNCTION = 2 /* Named by __func__. */
};

/* One place in the source, in static storage: its address identifies the span. */
struct treeprof_site {
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t flags;
};

struct treeprof_counter {
    const char *key;
    uint64_t value;
};

struct treeprof_record {
    const char *key;
    const char *text; /* The value as text; bytes in hexadecimal. */
    struct treeprof_value value;
};

/* One call path. It lasts, with all that it points to, until the callback returns. */
struct treeprof_node {
    size_t size;      /* Of this struct, which later releases may extend. */
    const char *kind; /* "function", "span", "sampled", "marker", "wrapped" or "region". */
    const char *name;
    const char *tag;           /* As text, or NULL. */
    const char *module, *file; /* NULL if unknown. */
    uint32_t line;
    uint32_t depth; /* 0 for a root. */
    uint64_t calls, timed_calls;
    uint64_t wall_ns, cpu_ns, wait_ns; /* With the children's. All times are 0 in count mode. */
    uint64_t self_wall_ns, self_cpu_ns, self_wait_ns;
    uint64_t min_ns, max_ns; /* 0 until a call has ended. */
    size_t counter_count;    /* Counters and records are the node's own. */
    const struct treeprof_counter *counters;
    size_t record_count;
    const struct treeprof_record *records;
};

/* One finished trace. It lasts, with its texts, until the callback returns. */
struct treeprof_trace {
    size_t size; /* Of this struct, which later releases may extend. */
    const char *name;
    const char *tag; /* As text, or NULL. */
    uint64_t duration_ns, cpu_ns;
    const char *flame_graph; /* Folded stacks: a line per path, with its self time in ns. */
    const char *flame_chart; /* The same, in time order. */
};

typedef struct treeprof_fiber treeprof_fiber;
typedef int treeprof_visit_callback(const struct treeprof_node *node, void *context);
typedef void treeprof_trace_callback(const struct treeprof_trace *trace, void *context);

/* The members that begin a span return its id for `end`, or 0 if there is nothing to end. */
struct treeprof_table {
    size_t size;
    uint64_t (*begin)(const struct treeprof_site *site);
    uint64_t (*begin_tagged)(const struct treeprof_site *site, struct treeprof_value tag);
    uint64_t (*begin_untimed)(const struct treeprof_site *site, struct treeprof_value tag);
    uint64_t (*begin_suppressed)(void);
    void (*end)(uint64_t id);
    void (*tag)(struct treeprof_value tag);
    void (*record)(const char *key, struct treeprof_value value);
    void (*count)(const char *key, uint64_t delta);
    void (*start)(void);
    void (*stop)(void);
    void (*reset)(void);
    int (*is_running)(void);
    void (*enable_records)(int enabled);
    int (*records_enabled)(void);
    int (*snapshot)(const char *path);
    int (*take)(const char *path);
    int (*visit)(treeprof_visit_callback *callback, void *context);
    void (*metadata)(const char *key, const char *value);
    treeprof_fiber *(*fiber_create)(const char *name);
    void (*fiber_switch)(treeprof_fiber *fiber);
    void (*fiber_destroy)(treeprof_fiber *fiber);
    void (*sample)(void);
    void (*event)(const char *name, struct treeprof_value tag);
    void (*gauge)(const char *key, struct treeprof_value value, const char *unit);
    void (*flow)(uint64_t id);
    int (*on_trace)(const char *name, treeprof_trace_callback *callback, void *context);
};

#ifdef __cplusplus
}
#endif

/* Inlined even at -O0 and never instrumented, so that the header adds no frames. */
#define TREEPROF_FRAMELESS_ __attribute__((always_inline, no_instrument_function))
#define TREEPROF_PUBLIC_ static inline TREEPROF_FRAMELESS_ __attribute__((unused))
#ifdef __cplusplus
#define TREEPROF_PRIVATE_ inline TREEPROF_FRAMELESS_
#else /* Not static: C forbids an inline function to call a static one. */
#define TREEPROF_PRIVATE_ extern inline TREEPROF_FRAMELESS_ __attribute__((gnu_inline))
#endif

#ifndef TREEPROF_DISABLE
#include <dlfcn.h>
#include <stdlib.h>
#endif

#pragma GCC diagnostic push
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#endif

#ifdef TREEPROF_DISABLE

TREEPROF_PRIVATE_ const struct treeprof_table *treeprof_shim_(void)
{
    return NULL;
}

#else

enum {
    TREEPROF_UNKNOWN_,
    TREEPROF_LOOKING_, /* Counts as absent: dlsym may call an annotated malloc. */
    TREEPROF_ABSENT_
};

/* One of the above, or the table. Weak and hidden: there is one in each executable or library. */
extern uintptr_t treeprof_state_v1_ __attribute__((visibility("hidden")));
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((weak)) uintptr_t treeprof_state_v1_ = TREEPROF_UNKNOWN_;

/* Through dlsym, because a linker settles a weak symbol for good in a non-PIE program. */
TREEPROF_PRIVATE_ void treeprof_look_up_(void)
{
    const struct treeprof_table *(*api)(uint32_t);
    int saved_errno = errno;
    void *symbol = dlsym(NULL, "treeprof_api");
    __builtin_memcpy(&api, &symbol, sizeof api);
    const struct treeprof_table *table = api ? api(TREEPROF_API_VERSION) : NULL;
    if (!symbol && dlerror())
        (void)dlerror(); /* Frees the message. */
    uintptr_t state = table ? (uintptr_t)table : (uintptr_t)TREEPROF_ABSENT_;
    __atomic_store_n(&treeprof_state_v1_, state, __ATOMIC_RELEASE);
    errno = saved_errno;
}

TREEPROF_PRIVATE_ bool treeprof_change_state_(uintptr_t from, uintptr_t to)
{
    return __atomic_compare_exchange_n(&treeprof_state_v1_, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

__attribute__((constructor(101), no_instrument_function)) static void treeprof_attach_(void)
{
    treeprof_change_state_(TREEPROF_UNKNOWN_, TREEPROF_LOOKING_);
    if (__atomic_load_n(&treeprof_state_v1_, __ATOMIC_ACQUIRE) < TREEPROF_ABSENT_)
        treeprof_look_up_();
}

/*
 * For a form that runs before the constructor, perhaps under the lock of the program's malloc.
 * A dlsym that fails allocates, so this looks only when it expects to succeed.
 */
__attribute__((visibility("hidden"), cold, no_instrument_function)) uintptr_t
treeprof_attach_early_v1_(void);
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((weak)) uintptr_t treeprof_attach_early_v1_(void)
{
    if (treeprof_change_state_(TREEPROF_UNKNOWN_, TREEPROF_LOOKING_)) {
        const char *preload = getenv("LD_PRELOAD");
        if (preload && __builtin_strstr(preload, "libtreeprof"))
            treeprof_look_up_();
        else
            treeprof_change_state_(TREEPROF_LOOKING_, TREEPROF_UNKNOWN_);
    }
    return __atomic_load_n(&treeprof_state_v1_, __ATOMIC_ACQUIRE);
}

TREEPROF_PRIVATE_ const struct treeprof_table *treeprof_shim_(void)
{
#ifdef TREEPROF_NEVER_INLINE_
    /* For lean builds: clang inlines no function that allocates an unknown amount of stack. */
    size_t nothing = 0;
    __asm__("" : "+r"(nothing));
    __asm__ volatile("" : : "r"(__builtin_alloca(nothing)));
#endif
    uintptr_t state = __atomic_load_n(&treeprof_state_v1_, __ATOMIC_ACQUIRE);
    if (__builtin_expect(state == TREEPROF_UNKNOWN_, 0))
        state = treeprof_attach_early_v1_();
    return state > TREEPROF_ABSENT_ ? (const struct treeprof_table *)state : NULL;
}

#endif

#define TREEPROF_CALL_(call, otherwise)                        \
    __extension__({                                            \
        const struct treeprof_table *shim_ = treeprof_shim_(); \
        shim_ ? shim_->call : (otherwise);                     \
    })
#define TREEPROF_TELL_(call) TREEPROF_CALL_(call, (void)0)
#define TREEPROF_TRY_(call) TREEPROF_CALL_(call, (errno = ENOSYS, -1))

/*
 * These act on the whole process, at any depth of open frames. A stopped process records nothing,
 * but follows its frames: those still open after a start or a reset reappear with 0 calls.
 */
TREEPROF_PUBLIC_ void treeprof_start(void)
{
    TREEPROF_TELL_(start());
}

TREEPROF_PUBLIC_ void treeprof_stop(void)
{
    TREEPROF_TELL_(stop());
}

TREEPROF_PUBLIC_ void treeprof_reset(void)
{
    TREEPROF_TELL_(reset());
}

/* False when stopped, and without the shim. */
TREEPROF_PUBLIC_ bool treeprof_is_running(void)
{
    return TREEPROF_CALL_(is_running(), 0) != 0;
}

/* Switches records and counters for the whole process. They start switched on. */
TREEPROF_PUBLIC_ void treeprof_enable_records(bool enabled)
{
    TREEPROF_TELL_(enable_records(enabled));
}

/* False without the shim: test it before working out a costly value. */
TREEPROF_PUBLIC_ bool treeprof_records_enabled(void)
{
    return TREEPROF_CALL_(records_enabled(), 0) != 0;
}

/* Writes a sealed profile of all threads. Returns 0, or -1 with errno: ENOSYS without the shim. */
TREEPROF_PUBLIC_ int treeprof_snapshot(const char *path)
{
    return TREEPROF_TRY_(snapshot(path));
}

/* A snapshot and a reset, with no call lost between them. */
TREEPROF_PUBLIC_ int treeprof_take(const char *path)
{
    return TREEPROF_TRY_(take(path));
}

/*
 * Walks a copy of the calling thread's tree, each node before its children. Stops when the callback
 * returns non-zero, and returns that; else 0, or -1 with errno: ENOSYS without the shim. It
 * waits for a helper process. The callback must return, not throw or jump out.
 */
TREEPROF_PUBLIC_ int treeprof_visit(treeprof_visit_callback *callback, void *context)
{
    return TREEPROF_TRY_(visit(callback, context));
}

/*
 * Makes each outermost call of the function or span `name` a trace, and hands it to the callback
 * when it ends, on its thread. The callback's own calls are not recorded. A NULL callback logs to
 * stderr. A later call replaces this one, and a NULL name removes it. Returns 0, or -1 with errno:
 * ENOSYS without the shim.
 */
TREEPROF_PUBLIC_ int treeprof_on_trace(const char *name, treeprof_trace_callback *callback,
                                       void *context)
{
    return TREEPROF_TRY_(on_trace(name, callback, context));
}

/* Stores a pair of strings with the profile. Both are copied. */
TREEPROF_PUBLIC_ void treeprof_metadata(const char *key, const char *value)
{
    TREEPROF_TELL_(metadata(key, value));
}

/* Takes one sample of this thread's stack, under `--sample custom`. */
TREEPROF_PUBLIC_ void treeprof_sample(void)
{
    TREEPROF_TELL_(sample());
}

/* A tree of its own for a coroutine or task. The name is copied. NULL without the shim. */
TREEPROF_PUBLIC_ treeprof_fiber *treeprof_fiber_create(const char *name)
{
    return TREEPROF_CALL_(fiber_create(name), (treeprof_fiber *)NULL);
}

/* This thread now records into the fiber, or its own tree for NULL. One thread at a time. */
TREEPROF_PUBLIC_ void treeprof_fiber_switch(treeprof_fiber *fiber)
{
    TREEPROF_TELL_(fiber_switch(fiber));
}

/* Ends the fiber, whose tree stays in the profile. NULL is ignored. */
TREEPROF_PUBLIC_ void treeprof_fiber_destroy(treeprof_fiber *fiber)
{
    TREEPROF_TELL_(fiber_destroy(fiber));
}

/* The rest is how the macros work. */

TREEPROF_PRIVATE_ struct treeprof_value treeprof_pack_(uint32_t type, uint64_t bits,
                                                       uint32_t length)
{
    struct treeprof_value value = {bits, type, length};
    return value;
}

TREEPROF_PRIVATE_ struct treeprof_value treeprof_no_value_(void)
{
    return treeprof_pack_(TREEPROF_TYPE_NONE, 0, 0);
}

TREEPROF_PRIVATE_ struct treeprof_value treeprof_signed_(int64_t number)
{
    return treeprof_pack_(TREEPROF_TYPE_SIGNED, (uint64_t)number, 0);
}

TREEPROF_PRIVATE_ struct treeprof_value treeprof_unsigned_(uint64_t number)
{
    return treeprof_pack_(TREEPROF_TYPE_UNSIGNED, number, 0);
}

TREEPROF_PRIVATE_ struct treeprof_value treeprof_double_(double number)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &number, sizeof bits);
    return treeprof_pack_(TREEPROF_TYPE_DOUBLE, bits, 0);
}

TREEPROF_PRIVATE_ struct treeprof_value treeprof_string_(const void *text)
{
    return treeprof_pack_(TREEPROF_TYPE_STRING, (uintptr_t)text, TREEPROF_UNTIL_NUL);
}

/* A plain NULL is a missing string. Any other void pointer is unsafe to read. */
TREEPROF_PRIVATE_ struct treeprof_value treeprof_pointer_(const void *pointer)
{
    return pointer ? treeprof_unsigned_((uintptr_t)pointer) : treeprof_string_(pointer);
}

TREEPROF_PRIVATE_ struct treeprof_value treeprof_sized_(uint32_t type, const void *bytes,
                                                        size_t size)
{
    uint32_t length = size < TREEPROF_UNTIL_NUL ? (uint32_t)size : TREEPROF_UNTIL_NUL - 1;
    return treeprof_pack_(type, (uintptr_t)(size ? bytes : ""), length);
}

TREEPROF_PRIVATE_ treeprof_span treeprof_handle_(uint64_t id)
{
    treeprof_span span = {id};
    return span;
}

TREEPROF_PRIVATE_ __attribute__((warn_unused_result)) treeprof_span
treeprof_begin_(const struct treeprof_site *site)
{
    return treeprof_handle_(TREEPROF_CALL_(begin(site), 0));
}

TREEPROF_PRIVATE_ treeprof_span treeprof_begin_tagged_(const struct treeprof_site *site,
                                                       struct treeprof_value tag)
{
    return treeprof_handle_(TREEPROF_CALL_(begin_tagged(site, tag), 0));
}

TREEPROF_PRIVATE_ treeprof_span treeprof_suppress_(void)
{
    return treeprof_handle_(TREEPROF_CALL_(begin_suppressed(), 0));
}

TREEPROF_PRIVATE_ treeprof_span treeprof_begin_sampled_(const struct treeprof_site *site,
                                                        struct treeprof_value tag,
                                                        int64_t *untimed_left, int64_t n,
                                                        enum treeprof_policy policy)
{
    const struct treeprof_table *shim = treeprof_shim_();
    if (!shim)
        return treeprof_handle_(0);
    if (__builtin_expect(--*untimed_left < 0, 0)) {
        *untimed_left = n > 0 ? n - 1 : 0;
        return treeprof_handle_(tag.type ? shim->begin_tagged(site, tag) : shim->begin(site));
    }
    if (policy == TREEPROF_COUNT_ONLY)
        return treeprof_handle_(shim->begin_untimed(site, tag));
    return treeprof_handle_(policy == TREEPROF_SUPPRESS ? shim->begin_suppressed() : 0);
}

TREEPROF_PRIVATE_ void treeprof_end_(treeprof_span *span)
{
    uint64_t id = span ? span->id : 0;
    if (id) {
        span->id = 0;
        TREEPROF_TELL_(end(id));
    }
}

TREEPROF_PRIVATE_ void treeprof_pivot_(treeprof_span *span, const struct treeprof_site *site)
{
    treeprof_end_(span);
    if (span)
        *span = treeprof_begin_(site);
}

TREEPROF_PRIVATE_ void treeprof_tag_(struct treeprof_value value)
{
    TREEPROF_TELL_(tag(value));
}

TREEPROF_PRIVATE_ void treeprof_record_(const char *key, struct treeprof_value value)
{
    TREEPROF_TELL_(record(key, value));
}

TREEPROF_PRIVATE_ void treeprof_count_(const char *key, uint64_t delta)
{
    TREEPROF_TELL_(count(key, delta));
}

TREEPROF_PRIVATE_ void treeprof_event_(const char *name, struct treeprof_value tag)
{
    TREEPROF_TELL_(event(name, tag));
}

TREEPROF_PRIVATE_ void treeprof_gauge_(const char *key, struct treeprof_value value,
                                       const char *unit)
{
    TREEPROF_TELL_(gauge(key, value, unit));
}

TREEPROF_PRIVATE_ void treeprof_flow_(uint64_t id)
{
    TREEPROF_TELL_(flow(id));
}

#ifdef __cplusplus
extern "C++" {
#include <string>
#include <type_traits>

#define TREEPROF_OVERLOAD_(type, convert)                               \
    TREEPROF_PRIVATE_ struct treeprof_value treeprof_value_(type value) \
    {                                                                   \
        return convert(value);                                          \
    }
TREEPROF_OVERLOAD_(int, treeprof_signed_)
TREEPROF_OVERLOAD_(long, treeprof_signed_)
TREEPROF_OVERLOAD_(long long, treeprof_signed_)
TREEPROF_OVERLOAD_(unsigned, treeprof_unsigned_)
TREEPROF_OVERLOAD_(unsigned long, treeprof_unsigned_)
TREEPROF_OVERLOAD_(unsigned long long, treeprof_unsigned_)
TREEPROF_OVERLOAD_(double, treeprof_double_)
TREEPROF_OVERLOAD_(long double, treeprof_double_)
TREEPROF_OVERLOAD_(const char *, treeprof_string_)
TREEPROF_OVERLOAD_(const unsigned char *, treeprof_string_)
TREEPROF_OVERLOAD_(decltype(nullptr), treeprof_string_)
TREEPROF_OVERLOAD_(const void *, treeprof_pointer_)

template <class Enum, typename std::enable_if<std::is_enum<Enum>::value, int>::type = 0>
TREEPROF_PRIVATE_ struct treeprof_value treeprof_value_(Enum value)
{
    return treeprof_value_(static_cast<typename std::underlying_type<Enum>::type>(value));
}

/* The accessors may be instrumented, so their calls are suppressed. */
template <class Text>
TREEPROF_PRIVATE_ auto treeprof_value_(const Text &text)
    -> decltype(static_cast<const char *>(text.data()), text.size(), treeprof_no_value_())
{
    treeprof_span quiet __attribute__((cleanup(treeprof_end_), unused)) = treeprof_suppress_();
    return treeprof_sized_(TREEPROF_TYPE_STRING, text.data(), (size_t)text.size());
}

#if defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI
/* Quicker: this ABI fixes the string's first two words. */
TREEPROF_PRIVATE_ struct treeprof_value treeprof_value_(const std::string &text)
{
    struct {
        const char *bytes;
        size_t size;
    } head;
    __builtin_memcpy(&head, (const void *)&text, sizeof head);
    return treeprof_sized_(TREEPROF_TYPE_STRING, head.bytes, head.size);
}
#endif
}
#define TREEPROF_VALUE_(value) treeprof_value_(value)
#else
/* The conditional promotes small integers, enums and bit-fields. */
/* clang-format off */
#define TREEPROF_VALUE_(value)                                                      \
    _Generic(1 ? (value) : 0,                                                       \
        char *: treeprof_string_, const char *: treeprof_string_,                   \
        unsigned char *: treeprof_string_, const unsigned char *: treeprof_string_, \
        void *: treeprof_pointer_, const void *: treeprof_pointer_,                 \
        float: treeprof_double_, double: treeprof_double_,                          \
        long double: treeprof_double_, unsigned: treeprof_unsigned_,                \
        unsigned long: treeprof_unsigned_, unsigned long long: treeprof_unsigned_,  \
        default: treeprof_signed_)(value)
/* clang-format on */
#endif

#pragma GCC diagnostic pop

#ifdef TREEPROF_DISABLE
/* Arguments are still compiled, so that they stay valid and their variables count as used. */
#define TREEPROF_DO_(action) (0 ? (void)(action) : (void)0)
#define TREEPROF_SCOPE_(begin) TREEPROF_DO_((begin).id)
#define TREEPROF_SITE_(name, flags) ((void)(name), TREEPROF_NULL_)
#define TREEPROF_COUNTDOWN_ TREEPROF_NULL_
#define TREEPROF_MEASURE_(name, ...) (__VA_ARGS__)
#ifdef __cplusplus
#define TREEPROF_NULL_ nullptr
#else
#define TREEPROF_NULL_ NULL
#endif
#else
#define TREEPROF_DO_(action) (action)
#define TREEPROF_JOIN_(a, b) a##b
#define TREEPROF_LOCAL_(number) TREEPROF_JOIN_(treeprof_scope_, number)
#define TREEPROF_SCOPE_(begin)                                                                   \
    treeprof_span TREEPROF_LOCAL_(__COUNTER__) __attribute__((cleanup(treeprof_end_), unused)) = \
        (begin)
#define TREEPROF_SITE_(name, flags)                                                           \
    __extension__({                                                                           \
        static const struct treeprof_site treeprof_here_ = {name, __FILE__, __LINE__, flags}; \
        &treeprof_here_;                                                                      \
    })
#define TREEPROF_COUNTDOWN_                     \
    __extension__({                             \
        static __thread int64_t treeprof_left_; \
        &treeprof_left_;                        \
    })
#define TREEPROF_MEASURE_(name, ...) \
    __extension__({                  \
        TREEPROF_SPAN(name);         \
        __VA_ARGS__;                 \
    })
#endif

#define TREEPROF_BLOCK_(name) TREEPROF_SITE_("" name, TREEPROF_SITE_SCOPED)
#define TREEPROF_SAMPLED_(name, tag, n, policy) \
    TREEPROF_SCOPE_(                            \
        treeprof_begin_sampled_(TREEPROF_BLOCK_(name), tag, TREEPROF_COUNTDOWN_, n, policy))

#endif
