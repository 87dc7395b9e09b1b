/* What a subcommand is, and what it is given. Each lives in commands/ and registers itself. */
#pragma once

#include <dla/dla.h>
#include <jansson.h>
#include <stdbool.h>

enum { EXIT_NUMERICAL = 1, EXIT_USAGE = 2, EXIT_DEVICE = 3, EXIT_BY_SIGNAL = 128 /* plus its number */ };
enum { COMMON_FLAGS = 7, MAX_FLAGS = 19, MAX_OPERANDS = 2, MAX_RESULTS = 4 };

typedef struct flag {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its name in the help, or NULL for a switch */
    const char *help;
    const char *const *choices; /* a NULL-terminated list, if the value is one of some words */
} flag;

typedef struct invocation invocation;

typedef struct command {
    const char *name, *operands, *summary;
    int fewest_operands, most_operands;
    flag flags[MAX_FLAGS - COMMON_FLAGS]; /* beside those that every command takes */
    const char *results[MAX_RESULTS];     /* the flags that name a matrix's file to write */
    bool saves_factors;                   /* instead of a matrix */
    bool writes_last_operand;
    bool measures_machine; /* that operand is its profile, which DLA_MACHINE may name already */
    bool any_grid;         /* --grid need not fit the running ranks, and no grid is made */
    void (*run)(invocation *in);
    struct command *next;
} command;

struct invocation {
    const command *command;
    const char *word; /* that stands in the command's place */
    const char *operands[MAX_OPERANDS];
    int operand_count;
    flag flags[MAX_FLAGS + 1];
    const char *values[MAX_FLAGS];
    int grid_rows, grid_cols;
    int64_t ranks; /* that -n asks for, or 0 */
    dla_grid *grid;
    dla_layout layout;
    int64_t resumed_from; /* the columns that a checkpoint had done */
    json_t *report;
    char *printed_result;
    bool reports_on_stderr; /* since stdout takes a result */
    int exit_status;
};

void register_command(command *c);
const command *first_command(void);

extern const flag common_flags[COMMON_FLAGS];

/* The command's own, the common ones, and one without a name. */
void list_flags(const command *c, flag flags[MAX_FLAGS + 1]);

bool names_result(const command *c, const flag *f);

/* Fills `in`, and returns whether there is a command to run. If not, the second prints any help that is due.
 */
bool parse_arguments(invocation *in, int argc, char **argv);
void print_usage(const invocation *in);

/* The value given to a flag, "" for a switch, or NULL. */
const char *flag_value(const invocation *in, const char *name);

/* A flag's value as an index into its choices; 0 if the flag is absent or refused. */
int flag_choice(invocation *in, const char *name);

/* A whole number from `lowest` up. Returns whether the text is one, and gives up if not. */
bool parse_count(invocation *in, const char *what, const char *text, int64_t lowest, int64_t *count);
