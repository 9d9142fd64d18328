/* Questions about a module's functions, which the helper process answers: see helper.h. */
#ifndef SHIM_CORE_READER_H
#define SHIM_CORE_READER_H

#include "format/live.h"
#include "shim/core/helper.h"

/* Runs while the helper is taken, so it must ask nothing itself. Addresses are those in memory. */
typedef void function_found(void *context, uint64_t address);

/* Reports each function and PLT stub of the module that matches. False if there is no answer. */
bool reader_find_functions(const struct live_module *module, enum reader_match match,
                           const char *text, function_found *found, void *context);

/* The reply is a string. For a function without a name it is `module+0xaddress`. */
struct reader_reply reader_name_function(const struct live_module *module, uint64_t address);

/* A module that need have no record in the profile. Its texts have lengths, and no NUL. */
struct module_facts {
    struct reader_text {
        const char *bytes;
        size_t length;
    } path, loaded_as, build_id;
    uint64_t size, modified_ns, bias;
};

struct module_facts module_facts_of(const struct live_module *module);

/* As reader_find_functions, between helper_open and helper_close. Each text ends in a NUL. */
bool reader_search(const struct module_facts *module, enum reader_match match,
                   struct reader_text texts, function_found *found, void *context);

#endif
