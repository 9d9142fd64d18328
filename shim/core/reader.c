#include "shim/core/reader.h"

#include "shim/file/intern.h"
#include "shim/os/system.h"
#include "shim/os/text.h"

static struct reader_text text_of(const struct live_string *string)
{
    return (struct reader_text){string ? string_bytes(string) : "", string ? string->length : 0};
}

struct module_facts module_facts_of(const struct live_module *module)
{
    if (!module)
        return (struct module_facts){0};
    return (struct module_facts){.path = text_of(module->path),
                                 .loaded_as = text_of(module->loaded_as),
                                 .build_id = text_of(module->build_id),
                                 .size = module->size,
                                 .modified_ns = module->modified_ns,
                                 .bias = module->bias};
}

static void begin_request(enum reader_request request, const struct module_facts *module)
{
    struct reader_module numbers = {module->size, module->modified_ns, (uint64_t)SYS(SYS_getpid)};
    helper_add(request, NULL, 0);
    helper_add(0, &numbers, sizeof numbers);
    helper_add(0, module->path.bytes, module->path.length);
    helper_add(0, module->build_id.bytes, module->build_id.length);
}

bool reader_search(const struct module_facts *module, enum reader_match match,
                   struct reader_text texts, function_found *found, void *context)
{
    begin_request(READER_FIND_FUNCTIONS, module);
    helper_add(match, texts.bytes, texts.length);
    struct reader_reply reply = helper_ask();
    const uint64_t *addresses = (const uint64_t *)reply.bytes;
    for (size_t i = 0; addresses && i < reply.length / sizeof *addresses; i++)
        found(context, module->bias + addresses[i]);
    reader_reply_free(reply);
    return addresses != NULL;
}

bool reader_find_functions(const struct live_module *module, enum reader_match match,
                           const char *text, function_found *found, void *context)
{
    if (!helper_open())
        return false;
    struct module_facts facts = module_facts_of(module);
    bool answered =
        reader_search(&facts, match, (struct reader_text){text, strlen(text) + 1}, found, context);
    helper_close(false);
    return answered;
}

struct reader_reply reader_name_function(const struct live_module *module, uint64_t address)
{
    if (!helper_open())
        return (struct reader_reply){0};
    struct module_facts facts = module_facts_of(module);
    begin_request(READER_NAME_FUNCTION, &facts);
    helper_add(address - facts.bias, NULL, 0);
    struct reader_reply reply = helper_ask();
    helper_close(true);
    return reply;
}
