#include "report/output/export/arguments.h"

#include "report/output/export/timeline.h"
#include "report/output/export/words.h"

#include <stdlib.h>

void arguments_open(struct arguments *arguments, struct profile *profile)
{
    *arguments = (struct arguments){.profile = profile};
    arguments->tag_key = profile_intern(profile, "tag");
    arguments->category_key = profile_intern(profile, "category");
    arguments->unfinished_key = profile_intern(profile, "unfinished");
}

void arguments_select(struct arguments *arguments, const struct thread *thread)
{
    free(arguments->next_record);
    arguments->thread = thread;
    uint32_t *next = arguments->next_record = allocate(thread->events.count, sizeof *next);
    for (uint32_t i = thread->events.count; i-- > 0;) {
        const struct event *event = &thread->events.items[i];
        if (event->kind == EVENT_RECORD && event->parent < i) {
            next[i] = next[event->parent];
            next[event->parent] = i;
        }
    }
}

static uint32_t *uses_of(struct arguments *arguments, text_id key)
{
    while (arguments->uses.count <= key)
        *ARRAY_ADD(arguments->uses) = 0;
    return &arguments->uses.items[key];
}

static void add_argument(struct arguments *arguments, text_id key, struct datum value)
{
    text_id unique = key;
    while (*uses_of(arguments, unique)) {
        char *numbered =
            format_text("%s#%u", profile_text(arguments->profile, key), ++*uses_of(arguments, key));
        unique = profile_intern(arguments->profile, numbered);
        free(numbered);
    }
    *uses_of(arguments, unique) = 1;
    *ARRAY_ADD(arguments->list) = (struct argument){unique, value};
}

static void read_call(struct arguments *arguments, uint32_t index)
{
    const struct profile *profile = arguments->profile;
    const struct event *events = arguments->thread->events.items;
    const struct node *node = &arguments->thread->nodes.items[events[index].node];
    const struct symbol *symbol = &profile->symbols.items[node->symbol];
    arguments->name = profile_text(profile, symbol->shown_name);
    arguments->category = symbol_kind_word(symbol->kind);
    if (node->tag_type != DATUM_NONE)
        add_argument(arguments, arguments->tag_key, node_tag(node));
    if (events[index].flags & EVENT_UNFINISHED)
        add_argument(arguments, arguments->unfinished_key, (struct datum){1, DATUM_UNSIGNED});
    for (uint32_t i = arguments->next_record[index]; i; i = arguments->next_record[i]) {
        add_argument(arguments, events[i].name, event_value(&events[i]));
        if (events[i].name == arguments->category_key && events[i].value_type == DATUM_STRING)
            arguments->category = profile_text(profile, (text_id)events[i].value_bits);
    }
}

void arguments_read(struct arguments *arguments, uint32_t index)
{
    const struct event *event = &arguments->thread->events.items[index];
    arguments->list.count = 0;
    if (event->kind == EVENT_CALL) {
        read_call(arguments, index);
    } else {
        arguments->name = profile_text(arguments->profile, event->name);
        arguments->category = event_kind_word(event->kind);
        if (event->kind == EVENT_INSTANT && event->value_type != DATUM_NONE)
            add_argument(arguments, arguments->tag_key, event_value(event));
    }
    if (!*arguments->name)
        arguments->name = event->kind == EVENT_FLOW ? "flow" : "[unnamed]";
    ARRAY_EACH(argument, arguments->list)
        *uses_of(arguments, argument->key) = 0;
}

void arguments_close(struct arguments *arguments)
{
    free(arguments->list.items);
    free(arguments->uses.items);
    free(arguments->next_record);
}

void json_arguments(struct json *json, const char *key, const struct arguments *arguments)
{
    json_open_object(json, key);
    ARRAY_EACH(argument, arguments->list)
        json_datum(json, profile_text(arguments->profile, argument->key), arguments->profile,
                   argument->value);
    json_close_object(json);
}
