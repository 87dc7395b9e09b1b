#include "formats/format.h"
#include "report.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_FLAG = 256 };

static int find_flag(const invocation *in, const char *name) {
    int index = 0;
    while (in->flags[index].name && strcmp(in->flags[index].name, name) != 0)
        index++;
    return index;
}

const char *flag_value(const invocation *in, const char *name) {
    int index = find_flag(in, name);
    return in->flags[index].name ? in->values[index] : NULL;
}

int flag_choice(invocation *in, const char *name) {
    const char *value = flag_value(in, name);
    const char *const *choices = in->flags[find_flag(in, name)].choices;
    char listed[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (!value || strcasecmp(value, choices[i]) == 0)
            return i;
        snprintf(listed + strlen(listed), sizeof listed - strlen(listed), "%s%s", i ? ", " : "", choices[i]);
    }
    return give_up(in, EXIT_USAGE, "--%s is \"%s\"; it must be one of %s", name, value, listed);
}

bool parse_count(invocation *in, const char *what, const char *text, int64_t lowest, int64_t *count) {
    char *end;
    *count = strtoll(text, &end, 10);
    if (end > text && !*end && *count >= lowest && *count <= INT32_MAX)
        return true;
    return give_up(in, EXIT_USAGE, "%s is \"%s\"; it must be a whole number from %" PRId64 " to %d", what,
                   text, lowest, INT32_MAX);
}

static bool parse_grid(invocation *in, const char *text) {
    char *end;
    long long rows = strtoll(text, &end, 10);
    long long cols = *end == 'x' || *end == 'X' ? strtoll(end + 1, &end, 10) : 0;
    if (*end || rows < 1 || cols < 1 || rows > INT32_MAX / cols)
        return give_up(in, EXIT_USAGE, "--grid is \"%s\"; it must be a shape such as 2x3", text);
    in->grid_rows = (int)rows;
    in->grid_cols = (int)cols;
    return true;
}

static void print_overview(FILE *stream) {
    fputs("Usage: dla COMMAND [OPTION...]\nDense linear algebra on one process or, with -n or under mpirun, "
          "on many.\n\n",
          stream);
    for (const command *c = first_command(); c; c = c->next)
        fprintf(stream, "  %-8s %-10s %s\n", c->name, c->operands, c->summary);
    fputs("\nFiles, where an archive's array is named as in data.h5:/A:\n", stream);
    for (const file_format *kind = formats; kind < formats + FORMATS; kind++)
        fprintf(stream, "    %s\n", describe_format(kind));
    fputs("\n\"dla COMMAND --help\" lists a command's options; \"dla --version\" prints the version.\n"
          "The exit status is 0, 1 for a numerical failure, or 2 for bad usage or input.\n",
          stream);
}

static void print_help(const invocation *in) {
    printf("Usage: dla %s %s [OPTION...]\n%s\n\n", in->command->name, in->command->operands,
           in->command->summary);
    for (const flag *f = in->flags; f->name; f++) {
        char spelling[64];
        snprintf(spelling, sizeof spelling, "--%s %s", f->name, f->value ? f->value : "");
        printf("  %c%c%c %-27s %s\n", f->letter ? '-' : ' ', f->letter ? f->letter : ' ',
               f->letter ? ',' : ' ', spelling, f->help);
    }
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

void print_usage(const invocation *in) {
    if (flag_value(in, "help"))
        print_help(in);
    else if (strcmp(in->word, "--version") == 0)
        printf("dla %s (%s)\n", dla_version(), dla_backend());
    else if (!in->command)
        print_overview(asks_for_help(in->word) ? stdout : stderr);
}

static bool find_command(invocation *in, const char *word) {
    in->word = word;
    for (in->command = first_command(); in->command; in->command = in->command->next)
        if (strcmp(in->command->name, word) == 0)
            return true;
    if (!asks_for_help(word) && strcmp(word, "--version") != 0)
        give_up(in, EXIT_USAGE, *word ? "\"%s\" is not a command" : "a command is missing%s", word);
    return false;
}

static void read_flags(invocation *in, int argc, char **argv) {
    list_flags(in->command, in->flags);
    struct option options[MAX_FLAGS + 1] = {0};
    char letters[2 * MAX_FLAGS + 2] = ":";
    for (int i = 0; in->flags[i].name; i++) {
        const flag *f = &in->flags[i];
        options[i] =
            (struct option){f->name, f->value != NULL, NULL, f->letter ? f->letter : FIRST_LONG_FLAG + i};
        if (f->letter)
            snprintf(letters + strlen(letters), 3, "%c%s", f->letter, f->value ? ":" : "");
    }
    for (int found; (found = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (found == '?' && optopt > 0 && optopt < FIRST_LONG_FLAG)
            give_up(in, EXIT_USAGE, "-%c is not an option of %s", optopt, in->command->name);
        else if (found == '?' || found == ':')
            give_up(in, EXIT_USAGE, "%s %s; see dla %s --help", argv[optind - 1],
                    found == ':' ? "needs a value" : "is not an option", in->command->name);
        for (int i = 0; options[i].name; i++)
            if (options[i].val == found)
                in->values[i] = optarg ? optarg : "";
    }
    in->operand_count = argc - optind;
    for (int i = 0; i < in->operand_count && i < MAX_OPERANDS; i++)
        in->operands[i] = argv[optind + i];
}

bool parse_arguments(invocation *in, int argc, char **argv) {
    if (!find_command(in, argc > 1 ? argv[1] : ""))
        return false;
    const command *c = in->command;
    read_flags(in, argc - 1, argv + 1);
    if (flag_value(in, "help"))
        return false;
    if (in->operand_count < c->fewest_operands || in->operand_count > c->most_operands)
        give_up(in, EXIT_USAGE, "usage: dla %s %s [OPTION...]", c->name, c->operands);
    if (flag_value(in, "grid"))
        parse_grid(in, flag_value(in, "grid"));
    if (flag_value(in, "ranks"))
        parse_count(in, "--ranks", flag_value(in, "ranks"), 1, &in->ranks);
    else if (flag_value(in, "hosts"))
        give_up(in, EXIT_USAGE, "--hosts needs --ranks");
    if (flag_value(in, "block"))
        parse_count(in, "--block", flag_value(in, "block"), 1, &in->layout.block_rows);
    in->layout.block_cols = in->layout.block_rows;
    return in->exit_status == 0;
}
