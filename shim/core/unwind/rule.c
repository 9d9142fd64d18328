#include "shim/core/unwind/rule.h"

#include "shim/core/adaptive/stub.h"
#include "shim/core/unwind/unwinder.h"
#include "shim/file/intern.h"
#include "shim/os/text.h"

struct cached_rule *rule_cache;

bool rules_start(void)
{
    if (rule_cache)
        system_unmap(rule_cache, sizeof *rule_cache << RULE_CACHE_BITS);
    rule_cache = system_map(sizeof *rule_cache << RULE_CACHE_BITS);
    return rule_cache;
}

static void cache_write(struct cached_rule *slot, uintptr_t pc, uint64_t version,
                        const struct rule *rule)
{
    uint64_t sequence = LOAD(slot->sequence) & ~1ULL;
    if (!SWAP_IF(slot->sequence, sequence, sequence + 1))
        return;
    slot->pc = pc;
    slot->modules_version = version;
    slot->rule = *rule;
    PUBLISH(slot->sequence, sequence + 2);
}

static bool is_named(const struct live_string *path, const char *prefix)
{
    const char *text = string_bytes(path);
    size_t start = path->length, length = strlen(prefix);
    while (start > 0 && text[start - 1] != '/')
        start--;
    return path->length - start >= length && memcmp(text + start, prefix, length) == 0;
}

static enum code_owner owner_of(const struct live_module *module)
{
    if (!module || !module->path)
        return OWNER_PROGRAM;
    uintptr_t here = (uintptr_t)owner_of;
    if ((here >= module->start && here < module->end) || is_named(module->path, "libtreeprof-"))
        return OWNER_PROFILER;
    if (is_named(module->path, "libc.so.") || is_named(module->path, "ld-linux"))
        return OWNER_RUNTIME;
    return OWNER_PROGRAM;
}

/* For x86-64 code that has just been called. */
static void describe_frameless(struct rule *rule)
{
    rule->kind = RULE_CALL;
    rule->caller[REGISTER_PC] = (struct term){.base = REGISTER_SP, .loaded = true};
    rule->caller[REGISTER_SP] = (struct term){.base = REGISTER_SP, .offset = sizeof(uintptr_t)};
    rule->caller[REGISTER_FP] = (struct term){.base = REGISTER_FP};
    rule->caller[REGISTER_OTHER] = (struct term){.base = REGISTER_OTHER};
}

/* Some linkers write no unwind data for PLT stubs. One is `jmp *slot(%rip)`, and has no frame. */
static void recognise_stub(uintptr_t pc, struct peeker *peeker, struct rule *rule)
{
#if defined(__x86_64__)
    unsigned char code[2];
    if (pc % 8 == 0 && peek(peeker, pc, code, sizeof code) && code[0] == 0xff && code[1] == 0x25)
        describe_frameless(rule);
#else
    (void)pc, (void)peeker, (void)rule;
#endif
}

static bool is_plain(const struct rule *rule)
{
    struct term sp = rule->caller[REGISTER_SP];
    bool plain = rule->kind == RULE_CALL && sp.base == REGISTER_SP && !sp.loaded &&
                 rule->caller[REGISTER_PC].loaded;
    for (unsigned name = 0; name < REGISTER_COUNT; name++) {
        struct term term = rule->caller[name];
        bool is_kept = !term.loaded && term.base == name && !term.offset;
        bool is_in_frame = term.loaded && term.base == REGISTER_SP && term.offset >= 0 &&
                           term.offset <= sp.offset - (int)sizeof(uintptr_t);
        plain &= name == REGISTER_SP || is_kept || is_in_frame;
    }
    return plain;
}

struct rule rule_read(uintptr_t pc, struct peeker *peeker)
{
    uint64_t version = modules_version();
    bool can_cache = !modules_unloading();
    struct rule rule = {.module = module_of(pc)};
    rule.owner = owner_of(rule.module);
    if (!rule.module && stub_holds(pc)) {
        rule.owner = OWNER_PROFILER;
        describe_frameless(&rule);
    }
    if (!rule.module)
        return rule;
    unwinder_describe(pc, peeker, &rule);
    if (rule.kind == RULE_NONE)
        recognise_stub(pc, peeker, &rule);
    rule.is_plain = is_plain(&rule);
    if (can_cache)
        cache_write(rule_slot(pc), pc, version, &rule);
    return rule;
}

/* 0 if it is unknown. */
ALWAYS_INLINE uintptr_t evaluate(struct term term, const struct registers *registers,
                                 uintptr_t caller_sp, struct peeker *peeker)
{
    uintptr_t base = term.base < REGISTER_COUNT    ? registers->value[term.base]
                     : term.base == BASE_CALLER_SP ? caller_sp
                                                   : 0;
    if (!base)
        return 0;
    uintptr_t value = base + (uintptr_t)(intptr_t)term.offset;
    if (term.loaded && peek_is_safe(peeker, value))
        return *(const uintptr_t *)value;
    return !term.loaded || peek(peeker, value, &value, sizeof value) ? value : 0;
}

bool rule_evaluate(struct rule rule, struct registers *registers, struct peeker *peeker)
{
    if (rule.kind != RULE_CALL && rule.kind != RULE_SIGNAL)
        return false;
    uintptr_t sp = evaluate(rule.caller[REGISTER_SP], registers, 0, peeker);
    if (!sp || (rule.kind == RULE_CALL && sp < registers->value[REGISTER_SP]))
        return false;
    struct registers caller;
#pragma GCC unroll 4
    for (int name = 0; name < REGISTER_COUNT; name++)
        caller.value[name] =
            name == REGISTER_SP ? sp : evaluate(rule.caller[name], registers, sp, peeker);
    caller.value[REGISTER_PC] = without_signature(caller.value[REGISTER_PC]);
    *registers = caller;
    return true;
}
