/* Not getopt_long, which accepts abbreviations: a new option would break scripts that use them. */
#include "cli/options.h"

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/messages.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define SPACES " \t"

struct parser {
    const struct cli_command *command;
    ARRAY(struct cli_option) options;
    char **next, **end;
    bool wants_help;
};

static void add_options(struct parser *parser, const struct cli_option *options)
{
    for (; options && options->name; options++)
        *ARRAY_ADD(parser->options) = *options;
}

static void add_filter_options(struct parser *parser, struct filter *filter)
{
    const struct cli_option options[] = {
        {"focus", 0, OPTION_LIST, &filter->focus[FILTER_NAME], "RE",
         "Only functions or spans whose name matches, and all that they call"},
        {"focus-file", 0, OPTION_LIST, &filter->focus[FILTER_FILE], "RE",
         "The same, by the path of the source file"},
        {"focus-module", 0, OPTION_LIST, &filter->focus[FILTER_MODULE], "RE",
         "The same, by the path of the program or library"},
        {"hide", 0, OPTION_LIST, &filter->hide[FILTER_NAME], "RE",
         "Leave out functions or spans whose name matches; their self time and children go to the "
         "caller"},
        {"hide-file", 0, OPTION_LIST, &filter->hide[FILTER_FILE], "RE",
         "The same, by the path of the source file"},
        {"hide-module", 0, OPTION_LIST, &filter->hide[FILTER_MODULE], "RE",
         "The same, by the path of the program or library"},
        {"collapse-module", 0, OPTION_LIST, &filter->collapse, "RE",
         "Show a library whose path matches as its entry points, which get the time inside it"},
        {"fold-recursion", 0, OPTION_FLAG, &filter->fold_recursion, NULL,
         "Merge recursive calls into the outermost one"},
        {0},
    };
    add_options(parser, options);
}

static bool is_word(const char *word, const char *keyword, size_t length)
{
    word += strspn(word, SPACES);
    return strncasecmp(word, keyword, length) == 0 && !word[length + strspn(word + length, SPACES)];
}

bool cli_is_keyword(const char *word, const char *keyword)
{
    return is_word(word, keyword, strlen(keyword));
}

static bool set_count(const struct cli_option *option, const char *value, struct error *error)
{
    char *end;
    errno = 0;
    long long count = strtoll(value, &end, 10);
    if (errno || end == value || !cli_is_keyword(end, "") || count < 0 || count > UINT32_MAX)
        return fail(error, "--%s needs a whole number, not '%s'", option->name, value);
    *(uint32_t *)option->target = (uint32_t)count;
    return true;
}

static bool set_percent(const struct cli_option *option, const char *value, struct error *error)
{
    char *end;
    double percent = strtod(value, &end);
    if (end == value || !(cli_is_keyword(end, "") || cli_is_keyword(end, "%")) ||
        !isfinite(percent) || percent < 0)
        return fail(error, "--%s needs a percentage such as 2.5, not '%s'", option->name, value);
    *(double *)option->target = percent;
    return true;
}

static bool set_choice(const struct cli_option *option, const char *value, struct error *error)
{
    const char *word = option->argument;
    for (int place = 0; *word; place++) {
        size_t length = strcspn(word, "|");
        if (is_word(value, word, length)) {
            *(int *)option->target = place;
            return true;
        }
        word += length + (word[length] == '|');
    }
    return fail(error, "--%s takes %s, not '%s'", option->name, option->argument, value);
}

/* `value` is what was attached to the option, or NULL. */
static bool set_option(struct parser *parser, const struct cli_option *option, const char *value,
                       struct error *error)
{
    if (option->type == OPTION_FLAG) {
        *(bool *)option->target = true;
        return !value || fail(error, "--%s takes no value", option->name);
    }
    if (!value && parser->next == parser->end)
        return fail(error, "--%s needs a value: %s", option->name, option->argument);
    if (!value)
        value = *parser->next++;
    switch (option->type) {
    case OPTION_COUNT:
        return set_count(option, value, error);
    case OPTION_PERCENT:
        return set_percent(option, value, error);
    case OPTION_CHOICE:
        return set_choice(option, value, error);
    case OPTION_LIST:
        *ARRAY_ADD(*(text_list *)option->target) = value;
        return true;
    default:
        *(const char **)option->target = value;
        return true;
    }
}

static bool parse_long(struct parser *parser, const char *name, struct error *error)
{
    size_t length = strcspn(name, "=");
    ARRAY_EACH(option, parser->options)
        if (strncmp(option->name, name, length) == 0 && !option->name[length])
            return set_option(parser, option, name[length] ? name + length + 1 : NULL, error);
    return fail(error, "unknown option '--%.*s'; see: treeprof %s --help", (int)length, name,
                parser->command->name);
}

static const struct cli_option *option_with_letter(const struct parser *parser, char letter)
{
    ARRAY_EACH(option, parser->options)
        if (option->letter == letter)
            return option;
    return NULL;
}

static bool parse_letters(struct parser *parser, const char *word, struct error *error)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const struct cli_option *option = option_with_letter(parser, *letter);
        if (!option)
            return fail(error, "unknown option '%s'; see: treeprof %s --help", word,
                        parser->command->name);
        if (option->type != OPTION_FLAG)
            return set_option(parser, option, letter[1] ? letter + 1 : NULL, error);
        set_option(parser, option, NULL, error);
    }
    return true;
}

static bool parse_words(struct parser *parser, text_list *operands, struct error *error)
{
    bool only_operands = false;
    while (parser->next < parser->end && !parser->wants_help) {
        const char *word = *parser->next++;
        if (only_operands || word[0] != '-' || !word[1]) {
            *ARRAY_ADD(*operands) = word;
            only_operands |= parser->command->stop_at_operand;
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (word[1] == '-' ? !parse_long(parser, word + 2, error)
                                  : !parse_letters(parser, word, error)) {
            return false;
        }
    }
    return true;
}

text_list cli_parse(const struct cli_command *command, int argc, char **argv)
{
    struct parser parser = {.command = command, .next = argv + 1, .end = argv + argc};
    add_options(&parser, command->options);
    if (command->filter)
        add_filter_options(&parser, command->filter);
    *ARRAY_ADD(parser.options) =
        (struct cli_option){"help", 'h', OPTION_FLAG, &parser.wants_help, NULL, "Show this help"};

    text_list operands = {0};
    struct error error;
    bool parsed = parse_words(&parser, &operands, &error);
    if (parsed && parser.wants_help) {
        *ARRAY_ADD(parser.options) = (struct cli_option){0};
        help_print(command, parser.options.items);
    }
    free(parser.options.items);
    if (!parsed || parser.wants_help) {
        free(operands.items);
        int status = parsed ? cli_finish_output() : cli_fail(&error);
        exit(status && command->error_status ? command->error_status : status);
    }
    *ARRAY_ADD(operands) = NULL;
    operands.count--;
    return operands;
}
