#include "generator.h"

#include <stdlib.h>
#include <string.h>

static int position(const char *word, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

/* [=]NAME[:KIND[(DETAIL)]][?] */
static argument parse_argument(char *word) {
    static const char *const handles[] = {"grid", "matrix", "vector", "factors", NULL};
    char *last = word + strlen(word) - 1;
    argument a = {.is_result = *word == '=', .optional = *last == '?'};
    if (a.optional)
        *last-- = '\0';
    if (*last == ')')
        *last = '\0';
    char kind_name[MAX_WORD] = "int";
    if (sscanf(word + a.is_result, "%63[^:]:%63[^(](%63s", a.name, kind_name, a.detail) < 1)
        give_up("an argument has no name", word);
    bool is_handle = position(kind_name, handles) >= 0;
    if (is_handle)
        memcpy(a.detail, kind_name, sizeof a.detail);
    a.kind = find_kind(is_handle ? "handle" : kind_name);
    return a;
}

static void parse_line(line *l, char *text) {
    /* In the order of enum mark. */
    static const char *const marks[] = {
        "void:",   "mpi:",    "own:",   "f77:",  "internal:", "layout:", "options:",
        "report:", "lapack:", "grown:", "real:", "complex:",  NULL};
    for (char *word = strtok(text, " \n"); word; word = strtok(NULL, " \n")) {
        int mark = position(word, marks);
        if (mark >= 0) {
            l->marks |= 1U << mark;
        } else if (!*l->name) {
            snprintf(l->name, sizeof l->name, "%s", word);
        } else if (l->count == MAX_ARGUMENTS) {
            give_up("too many arguments", l->name);
        } else {
            l->arguments[l->count] = parse_argument(word);
            l->traits |= l->arguments[l->count++].kind->traits;
        }
    }
}

void read_list(library *all, FILE *file) {
    char *text = NULL;
    size_t room = 0;
    while (getline(&text, &room, file) > 0) {
        if (all->line_count == MAX_LINES)
            give_up("too many lines", text);
        if (*text != '#' && *text != '\n')
            parse_line(&all->lines[all->line_count++], text);
    }
    free(text);
}

static void blank_comments(char *text) {
    for (char *c = strchr(text, '/'); c; c = strchr(c + 1, '/')) {
        const char *end = c[1] == '*' ? strstr(c + 2, "*/") : c[1] == '/' ? strchr(c, '\n') : NULL;
        if (end)
            memset(c, ' ', (size_t)(end - c) + (*end == '*' ? 2 : 0));
    }
}

/* "DLA_NAME = 1" in an enumeration, "#define DLA_NAME 1" or "#define DLA_NAME (-1)". */
static bool parse_constant(constant *c, const char *text) {
    char digits[MAX_WORD];
    bool found = *text == '#' ? sscanf(text, "#define %63[A-Z0-9_]%*[ (]%63[-0-9]", c->name, digits) == 2
                              : sscanf(text, "%63[A-Z0-9_] = %63[-0-9]", c->name, digits) == 2;
    if (found)
        c->value = strtol(digits, NULL, 0);
    return found;
}

void read_constants(library *all, FILE *header) {
    char *text = NULL;
    size_t room = 0;
    if (getdelim(&text, &room, '\0', header) <= 0)
        give_up("cannot read", "a header");
    blank_comments(text);
    for (const char *c = text; *c; c++) {
        if (all->constant_count == MAX_LINES)
            give_up("too many constants", all->constants[MAX_LINES - 1].name);
        if (*c == '#' || strncmp(c, "DLA_", strlen("DLA_")) == 0)
            all->constant_count += parse_constant(&all->constants[all->constant_count], c);
    }
    free(text);
}
