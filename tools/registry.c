#include "command.h"

#include <string.h>

const flag common_flags[COMMON_FLAGS] = {
    {"ranks", 'n', "N", .help = "run on N ranks, and start those that are missing"},
    {"hosts", 0, "A,B", .help = "start them on these hosts"},
    {"grid", 0, "PxQ", .help = "arrange the ranks in P rows and Q columns"},
    {"block", 0, "N", .help = "deal the matrix out in blocks of N x N"},
    {"json", .help = "print one JSON object"},
    {"quiet", 'q', .help = "print no report and no progress"},
    {"help", 'h', .help = "print this help"},
};

static command *commands;

void register_command(command *c) {
    command **link = &commands;
    while (*link && strcmp((*link)->name, c->name) < 0)
        link = &(*link)->next;
    c->next = *link;
    *link = c;
}

const command *first_command(void) {
    return commands;
}

void list_flags(const command *c, flag flags[MAX_FLAGS + 1]) {
    int count = 0;
    for (const flag *f = c->flags; f->name; f++)
        flags[count++] = *f;
    memcpy(flags + count, common_flags, sizeof common_flags);
    flags[count + COMMON_FLAGS] = (flag){0};
}

bool names_result(const command *c, const flag *f) {
    for (int i = 0; i < MAX_RESULTS && c->results[i]; i++)
        if (strcmp(f->name, c->results[i]) == 0)
            return true;
    return false;
}
