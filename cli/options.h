/* Option parsing and --help, from one table for each command. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "report/model/filter.h"

enum option_type {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_LIST,    /* text_list: the option may be repeated. */
    OPTION_COUNT,   /* uint32_t */
    OPTION_PERCENT, /* double, not negative; a % may follow. */
    OPTION_CHOICE   /* int: the place of the word in `argument`, which reads "one|two|three". */
};

struct cli_option {
    const char *name; /* Without dashes. NULL ends a table. */
    char letter;      /* Or 0. */
    enum option_type type;
    void *target;         /* Keeps its value unless the option is given. */
    const char *argument; /* Its name in --help; NULL for a flag. */
    const char *help;
};

struct cli_command {
    const char *name;
    const char *usage;    /* What follows `treeprof NAME`; a line for each form. */
    const char *summary;  /* Sentences; wrapped for you. */
    const char *examples; /* Lines; indented for you. */
    const struct cli_option *options;
    struct filter *filter; /* Unless NULL, adds --focus, --hide and their kin, which fill it. */
    const char *notes;     /* After the options; may be NULL. */
    bool stop_at_operand;  /* All from the first operand on is left alone. */
    int error_status;      /* 0 means STATUS_ERROR. */
};

/*
 * Fills the targets and returns the operands, with a NULL after the last; free their `items`.
 * Exits after --help, and after a message for a bad option.
 */
text_list cli_parse(const struct cli_command *command, int argc, char **argv);

/* Whether a user's word is this keyword, whatever its letter case and surrounding spaces. */
bool cli_is_keyword(const char *word, const char *keyword);

#endif
