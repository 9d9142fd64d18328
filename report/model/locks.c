#include "report/model/locks.h"

#include "report/model/names.h"

#include <stdlib.h>

static const char *const kind_words[LOCK_TYPES] = {
    [LOCK_MUTEX] = "mutex",    [LOCK_RWLOCK] = "rwlock",       [LOCK_SEMAPHORE] = "semaphore",
    [LOCK_IDLE] = "condition", [LOCK_CONDITION] = "condition", [LOCK_JOIN] = "join",
    [LOCK_BARRIER] = "barrier"};

const char *lock_kind_word(enum lock_type type)
{
    return kind_words[type];
}

bool lock_use_is_idle(const struct profile *profile, const struct lock_use *use)
{
    for (enum lock_type type = LOCK_IDLE; type < LOCK_TYPES; type++)
        if (strcmp(profile_text(profile, use->kind), kind_words[type]) == 0)
            return true;
    return false;
}

const char *lock_use_role(const struct profile *profile, const struct lock_use *use)
{
    if (!use->held)
        return "waiter";
    return lock_use_is_idle(profile, use) ? "waker" : "holder";
}

bool symbol_wraps_locking(const struct profile *profile, uint32_t symbol)
{
    static const char *const starts[] = {"std::", "__gthread"};
    static const char *const parts[] = {"Mutex",    "mutex",  "CondVar",
                                        "ondition", "Lock::", "lock_guard"};
    char *name = symbol_label(profile, symbol, NAME_SHORT);
    bool wraps = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        wraps |= strncmp(name, starts[i], strlen(starts[i])) == 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        wraps |= strstr(name, parts[i]) && strstr(name, "::");
    free(name);
    return wraps;
}
