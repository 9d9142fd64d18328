/* The subcommands. Each gets its own name as argv[0] and returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

enum {
    STATUS_OK = 0,
    STATUS_REGRESSION = 1,
    STATUS_ERROR = 2
};

int command_run(int argc, char **argv);
int command_report(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_export(int argc, char **argv);
int command_top(int argc, char **argv);
int command_ctl(int argc, char **argv);
int command_seal(int argc, char **argv);
int command_flags(int argc, char **argv);
int command_suggest(int argc, char **argv);

#endif
