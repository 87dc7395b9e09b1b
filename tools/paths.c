#include "paths.h"

#include "files.h"
#include "formats/names.h"
#include "formats/system.h"
#include "report.h"
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = MAX_OPERANDS + MAX_RESULTS + 3 };

typedef enum role { INPUT, RESULT, FACTORS_INPUT, FACTORS, CHECKPOINT, SPEEDS, TRACE } role;

typedef struct named_file {
    role role;
    const char *dashes, *label; /* that name it to the user */
    const char *spelling;
    char path[PATH_MAX];
    char array[PATH_MAX]; /* in an archive, or "" */
    bool exists, is_descriptor;
    struct stat status;      /* its own, or else its folder's */
    char name[NAME_MAX + 1]; /* in that folder */
} named_file;

static named_file files[MOST_FILES];
static int file_count;
static char fault[1024];

__attribute__((format(printf, 1, 2))) static void find_fault(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!*fault)
        vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
}

/* A link may lead to a file that is yet to be made. */
static void locate(named_file *f) {
    array_file parts;
    if (f->role == INPUT)
        split_input(f->spelling, &parts);
    else if (f->role == RESULT)
        split_output(f->spelling, &parts);
    else
        parts = (array_file){0};
    snprintf(f->path, sizeof f->path, "%s", *parts.path ? parts.path : f->spelling);
    normalize_name(memcpy(f->array, parts.name, sizeof f->array));
    char end[PATH_MAX], copy[PATH_MAX];
    f->is_descriptor = follow_links(f->path, end);
    f->exists = stat(f->path, &f->status) == 0;
    if (!f->exists && stat(dirname(memcpy(copy, end, sizeof copy)), &f->status) == 0)
        snprintf(f->name, sizeof f->name, "%s", basename(end));
}

static bool is_input(role kind) {
    return kind == INPUT || kind == FACTORS_INPUT;
}

static void add_file(invocation *in, role kind, const char *dashes, const char *label, const char **path) {
    if (!*path)
        return;
    if (kind != TRACE && strcmp(*path, "-") == 0) {
        *path = is_input(kind) ? "/dev/stdin" : "/dev/stdout";
        in->reports_on_stderr = in->reports_on_stderr || (!is_input(kind) && kind != CHECKPOINT);
    }
    files[file_count] = (named_file){kind, dashes, label, .spelling = *path};
    locate(&files[file_count++]);
}

static void list_files(invocation *in) {
    const command *c = in->command;
    for (int i = 0; i < in->operand_count && !c->any_grid; i++) {
        bool is_result = c->writes_last_operand && i == in->operand_count - 1;
        add_file(in,
                 !is_result            ? INPUT
                 : c->measures_machine ? SPEEDS
                                       : RESULT,
                 "", is_result ? "the output" : "an input", &in->operands[i]);
    }
    for (int i = 0; in->flags[i].name; i++) {
        const char *name = in->flags[i].name;
        if (strcmp(name, "checkpoint") == 0)
            add_file(in, CHECKPOINT, "--", name, &in->values[i]);
        if (strcmp(name, "factors") == 0)
            add_file(in, FACTORS_INPUT, "--", name, &in->values[i]);
        if (names_result(c, &in->flags[i]))
            add_file(in, c->saves_factors ? FACTORS : RESULT, "--", name, &in->values[i]);
    }
    const char *trace = getenv("DLA_TRACE");
    if (trace && *trace)
        add_file(in, TRACE, "", "DLA_TRACE", &trace);
}

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_stream(const named_file *f) {
    return f->is_descriptor || (f->exists && !S_ISREG(f->status.st_mode));
}

/* A result may replace an input, which has been read by then. Two results may share an archive. */
static bool collide(const named_file *earlier, const named_file *later) {
    struct stat null;
    if (!same_inode(&earlier->status, &later->status) || strcmp(earlier->name, later->name) != 0 ||
        (!later->exists && !*later->name) ||
        (stat("/dev/null", &null) == 0 && same_inode(&later->status, &null)))
        return false;
    if (earlier->role == RESULT && later->role == RESULT && *earlier->array && *later->array)
        return strcmp(earlier->array, later->array) == 0;
    if (!is_input(earlier->role))
        return true;
    bool is_regular = S_ISREG(later->status.st_mode);
    if (is_input(later->role))
        return !is_regular;
    const file_format *written = format_by_name(later->path);
    bool drops_arrays = *earlier->array && !(written && written->option);
    return is_regular && (later->role != RESULT || drops_arrays);
}

/* A name without an extension is Matrix Market's. */
static bool has_known_extension(const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *dot = strchr(name + (*name == '.'), '.');
    return !dot || strcasecmp(dot, ".gz") == 0 || format_by_name(path);
}

static void review(const named_file *f) {
    if (f->is_descriptor && !f->exists)
        find_fault("%s is not an open descriptor", f->path);
    if (f->role == CHECKPOINT && is_stream(f))
        find_fault("--checkpoint is %s; it must be a regular file", f->path);
    if (f->role == RESULT && !is_stream(f) && !has_known_extension(f->path))
        find_fault("%s must end in the extension of a format: %s", f->path, known_formats());
    if ((f->role == SPEEDS || f->role == FACTORS) && split_output(f->path, &(array_file){0}) &&
        !(f->role == SPEEDS && matches("\\.(txt|dat)$", f->path)))
        find_fault("%s is a matrix's name; %s would replace it", f->path,
                   f->role == SPEEDS ? "the profile is text, and"
                                     : "factors have a format of their own, and");
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat printed;
        if (!is_input(f->role) && !is_stream(f) && fstat(stream, &printed) == 0 && f->exists &&
            same_inode(&f->status, &printed))
            find_fault("%s%s is %s, which also takes %s", f->dashes, f->label, f->path,
                       stream == STDOUT_FILENO ? "stdout" : "stderr");
    }
    for (const named_file *earlier = files; earlier < f; earlier++)
        if (collide(earlier, f))
            find_fault("%s%s and %s%s are the same file, %s", earlier->dashes, earlier->label, f->dashes,
                       f->label, f->path);
}

bool review_paths(invocation *in) {
    list_files(in);
    for (int i = 0; i < file_count; i++)
        review(&files[i]);
    return !*fault;
}

bool accept_review(invocation *in) {
    if (succeeded(in, dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_BYTE, fault, sizeof fault)) &&
        *fault)
        give_up(in, EXIT_USAGE, "%s", fault);
    return in->exit_status == 0;
}

bool check_paths(invocation *in) {
    for (const named_file *f = files; f < files + file_count && in->exit_status == 0; f++) {
        if (f->role == RESULT)
            check_write(in, f->spelling, NULL);
        if (f->role == CHECKPOINT || f->role == FACTORS)
            succeeded(in, dla_factors_check_save(in->grid, f->path));
    }
    return in->exit_status == 0;
}
