#include "cli/help.h"

#include <stdio.h>

enum {
    HELP_WIDTH = 80,
    DESCRIPTION_COLUMN = 26
};

/* The cursor is at `indent` already. A line break in the text is kept, with the spaces after it. */
static void print_wrapped(const char *text, int indent)
{
    int column = indent;
    while (*text) {
        int spaces = (int)strspn(text, " ");
        int word = (int)strcspn(text + spaces, " \n");
        if (column > indent && column + spaces + word > HELP_WIDTH) {
            printf("\n%*s", indent, "");
            column = indent;
            text += spaces;
            spaces = 0;
        }
        column += printf("%.*s", spaces + word, text);
        text += spaces + word;
        if (*text == '\n' && *++text) {
            printf("\n%*s", indent, "");
            column = indent;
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
