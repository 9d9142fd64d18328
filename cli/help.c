#include "cli/help.h"

#include "report/model/metric.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    HELP_WIDTH = 80,
    DESCRIPTION_COLUMN = 26,
    VALUE_WIDTH = 10,
    MEANING_INDENT = 2 + VALUE_WIDTH + 2
};

const char *help_text(const char *format, ...)
{
    static ARRAY(char *) texts;
    va_list arguments;
    va_start(arguments, format);
    *ARRAY_ADD(texts) = format_text_list(format, arguments);
    va_end(arguments);
    return texts.items[texts.count - 1];
}

const char *help_add_value(const char *help, const char *value, const char *meaning)
{
    return help_text("%s\n  %-*s  %s", help, VALUE_WIDTH, value, meaning);
}

const char *help_for_metric(void)
{
    const char *help = "A recorded metric or counter, or one of:";
    for (int kind = 0; kind < METRIC_RECORDED; kind++)
        help = help_add_value(help, plain_metrics[kind].name, plain_metrics[kind].meaning);
    return help;
}

/*
 * The cursor is at `indent` already. A line break in the text is kept, with the spaces after it.
 * Those start a line of help_add_value, which goes on under its meaning.
 */
static void print_wrapped(const char *text, int indent)
{
    int column = indent, margin = indent;
    while (*text) {
        int spaces = (int)strspn(text, " ");
        int word = (int)strcspn(text + spaces, " \n");
        if (column > indent && column + spaces + word > HELP_WIDTH) {
            printf("\n%*s", margin, "");
            column = margin;
            text += spaces;
            spaces = 0;
        }
        column += printf("%.*s", spaces + word, text);
        text += spaces + word;
        if (*text == '\n' && *++text) {
            printf("\n%*s", indent, "");
            column = indent;
            margin = *text == ' ' ? indent + MEANING_INDENT : indent;
        }
    }
    putchar('\n');
}

static void print_lines(const char *text, const char *first_prefix, const char *prefix,
                        const char *command)
{
    for (const char *lead = first_prefix; *text; lead = prefix) {
        int length = (int)strcspn(text, "\n");
        printf("%s%s%s%.*s\n", lead, command, *command ? " " : "", length, text);
        text += length + (text[length] == '\n');
    }
}

static void print_option(const struct cli_option *option)
{
    int column = option->letter ? printf("  -%c, --%s", option->letter, option->name)
                                : printf("      --%s", option->name);
    if (option->argument)
        column += printf(" %s", option->argument);
    if (column + 2 > DESCRIPTION_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", DESCRIPTION_COLUMN - column, "");
    print_wrapped(option->help, DESCRIPTION_COLUMN);
}

void help_print(const struct cli_command *command, const struct cli_option *options)
{
    print_lines(command->usage, "Usage: treeprof ", "       treeprof ", command->name);
    putchar('\n');
    print_wrapped(command->summary, 0);
    if (command->examples) {
        puts("\nExamples:");
        print_lines(command->examples, "  ", "  ", "");
    }
    puts("\nOptions:");
    for (; options->name; options++)
        print_option(options);
    if (command->notes) {
        putchar('\n');
        print_wrapped(command->notes, 0);
    }
}
