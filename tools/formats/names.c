#include "formats/names.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_NAME "data"
#define MORE "..."
enum { LISTED_LETTERS = 400 };

void note_name(array_file *f, const char *name, bool is_array) {
    f->other_names += !is_array;
    f->array_count += is_array;
    size_t used = strlen(f->arrays);
    bool is_full = used > LISTED_LETTERS;
    if (is_array && !(is_full && strcmp(f->arrays + used - strlen(MORE), MORE) == 0))
        snprintf(f->arrays + used, PATH_MAX - used, "%s%s", used ? ", " : "", is_full ? MORE : name);
}

/* Returns how many arrays there are, or -1. */
static int64_t list_arrays(array_file *f, const codec *c, char names[PATH_MAX]) {
    f->other_names = 0;
    f->array_count = 0;
    f->arrays = names;
    *names = '\0';
    bool listed = c->list(f);
    f->arrays = NULL;
    return listed ? f->array_count : -1;
}

bool fail_for_name(array_file *f, const codec *c) {
    char names[PATH_MAX];
    int64_t count = list_arrays(f, c, names);
    return fail(f, "it has no array \"%s\"%s%s", f->name, count > 0 ? ", but has " : "", names);
}

bool choose_input_name(array_file *f, const codec *c) {
    if (*f->name)
        return true;
    int64_t count = list_arrays(f, c, f->name);
    if (count == 0)
        return fail(f, "it holds no array of numbers; the formats are %s", known_formats());
    return count == 1 || fail(f, "it holds %s; name one after a colon", f->name);
}

/* Without a name, only what an earlier such write has left is replaced. */
bool choose_output_name(array_file *f, const codec *c) {
    char names[PATH_MAX] = "";
    int64_t count = f->has_contents ? list_arrays(f, c, names) : 0;
    if (count < 0)
        return false;
    if (!*f->name) {
        if (f->other_names > 0 || (count > 0 && strcmp(names + (*names == '/'), DEFAULT_NAME) != 0))
            return fail(f, "it holds %s already; name the array to write after a colon",
                        count > 0 ? names : "other data");
        snprintf(f->name, sizeof f->name, DEFAULT_NAME);
    }
    return !c->check_name || c->check_name(f);
}

void normalize_name(char *name) {
    char parts[PATH_MAX], *rest = parts, *end = name;
    snprintf(parts, sizeof parts, "%s", name);
    *end = '\0';
    for (const char *part; (part = strsep(&rest, "/"));)
        if (*part && strcmp(part, ".") != 0)
            end += sprintf(end, "%s%s", end > name ? "/" : "", part);
}
