#include "formats/format.h"

#include <errno.h>
#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

file_format formats[FORMATS] = {
    [FORMAT_MARKET] = {"Matrix Market", {".mtx", ".mm"}, .may_be_gzipped = true},
    [FORMAT_NPY] = {"NumPy", {".npy"}, .has_flat = true, .has_order = true},
    [FORMAT_CSV] = {"delimited text",
                    {".csv", ".tsv", ".txt", ".dat"},
                    "DLA_WITH_CSV",
                    "libcsv",
                    .may_be_gzipped = true},
    [FORMAT_NPZ] = {"NumPy archives",
                    {".npz"},
                    "DLA_WITH_NPZ",
                    "libzip",
                    .is_archive = true,
                    .has_flat = true,
                    .has_order = true},
    [FORMAT_MAT] = {"MATLAB", {".mat"}, "DLA_WITH_MAT", "matio", .is_archive = true},
    [FORMAT_HDF5] =
        {"HDF5", {".h5", ".hdf5"}, "DLA_WITH_HDF5", "libhdf5", .is_archive = true, .has_flat = true},
};

const char *describe_format(const file_format *kind) {
    static char text[96];
    int used = sprintf(text, "%s (", kind->title);
    for (const char *const *extension = kind->extensions; *extension; extension++)
        used += sprintf(text + used, "%s%s", *extension, extension[1] ? " " : "");
    sprintf(text + used, "%s%s)", kind->may_be_gzipped ? ", also with .gz" : "",
            kind->option && !kind->codec ? "; not in this build" : "");
    return text;
}

const char *known_formats(void) {
    static char list[FORMATS * 100];
    int used = 0;
    for (const file_format *kind = formats; kind < formats + FORMATS; kind++)
        used += sprintf(list + used, "%s%s", used ? ", " : "", describe_format(kind));
    return list;
}

bool matches(const char *pattern, const char *text) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

const file_format *format_by_name(const char *path) {
    for (const file_format *kind = formats; kind < formats + FORMATS; kind++)
        for (const char *const *extension = kind->extensions; *extension; extension++) {
            char pattern[32];
            snprintf(pattern, sizeof pattern, "\\%s%s$", *extension, kind->may_be_gzipped ? "(\\.gz)?" : "");
            if (matches(pattern, path))
                return kind;
        }
    return NULL;
}

static void split_at(const char *spelling, const char *colon, array_file *f) {
    snprintf(f->path, sizeof f->path, "%.*s", colon ? (int)(colon - spelling) : PATH_MAX - 1, spelling);
    snprintf(f->name, sizeof f->name, "%s", colon ? colon + 1 : "");
    f->source = f->path;
}

const file_format *split_output(const char *spelling, array_file *f) {
    for (const char *colon = strchr(spelling, ':');; colon = strchr(colon + 1, ':')) {
        split_at(spelling, colon, f);
        const file_format *kind = format_by_name(f->path);
        if (!colon || (kind && kind->is_archive))
            return kind;
    }
}

void split_input(const char *spelling, array_file *f) {
    struct stat found;
    bool exists = stat(spelling, &found) == 0;
    for (const char *colon = exists ? NULL : strchr(spelling, ':');; colon = strchr(colon + 1, ':')) {
        split_at(spelling, colon, f);
        if (!colon || format_by_name(f->path) || (stat(f->path, &found) == 0 && !S_ISDIR(found.st_mode)))
            return;
    }
}

bool check_built(array_file *f, const file_format *kind) {
    return !kind->option || kind->codec ||
           fail(f, "this dla is built without %s; install %s, and build it with %s=ON", kind->title,
                kind->library, kind->option);
}

__attribute__((format(printf, 4, 0))) static void add_line(const array_file *f, char *text, size_t room,
                                                           const char *pattern, va_list arguments) {
    snprintf(text + strlen(text), room - strlen(text), "%s%.400s: ", *text ? "\n" : "", f->path);
    vsnprintf(text + strlen(text), room - strlen(text), pattern, arguments);
}

bool fail(array_file *f, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    if (!*f->fault)
        add_line(f, f->fault, sizeof f->fault, pattern, arguments);
    va_end(arguments);
    return false;
}

bool doubt(array_file *f, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    add_line(f, f->warning, sizeof f->warning, pattern, arguments);
    va_end(arguments);
    return true;
}

static bool fail_to(array_file *f, const char *verb, const char *cause) {
    if (!*f->fault)
        snprintf(f->fault, sizeof f->fault, "cannot %s %.400s: %s", verb, f->path, cause);
    return false;
}

bool fail_to_read(array_file *f) {
    return fail_to(f, "read", strerror(errno));
}

bool fail_to_write(array_file *f, const char *cause) {
    return fail_to(f, "write", cause ? cause : strerror(errno));
}

bool fail_for_scratch(array_file *f) {
    return fail(f, "reading it takes a copy in TMPDIR: %s", strerror(errno));
}
