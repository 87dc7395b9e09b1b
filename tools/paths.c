#include "paths.h"

#include "report.h"
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_FILES = MAX_OPERANDS + MAX_RESULTS + 2, MOST_LINKS = 40 };

typedef enum role { INPUT, RESULT, CHECKPOINT, SPEEDS, TRACE } role;

typedef struct named_file {
    role role;
    const char *dashes, *label; /* that name it to the user */
    const char *path;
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
    char path[2 * PATH_MAX], copy[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s", f->path);
    f->exists = stat(path, &f->status) == 0;
    for (int links = 0; links < MOST_LINKS; links++) {
        const char *folder = dirname(memcpy(copy, path, sizeof copy));
        struct statfs system;
        f->is_descriptor = statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
        char text[PATH_MAX] = "";
        if (f->is_descriptor || readlink(path, text, sizeof text - 1) < 0) {
            if (!f->exists && stat(folder, &f->status) == 0)
                snprintf(f->name, sizeof f->name, "%s", basename(path));
            return;
        }
        snprintf(path, sizeof path, "%s/%s", *text == '/' ? "" : folder, text);
    }
}

static void add_file(invocation *in, role kind, const char *dashes, const char *label, const char **path) {
    if (!*path)
        return;
    if (kind != TRACE && strcmp(*path, "-") == 0) {
        *path = kind == INPUT ? "/dev/stdin" : "/dev/stdout";
        in->reports_on_stderr = in->reports_on_stderr || kind == RESULT || kind == SPEEDS;
    }
    files[file_count] = (named_file){kind, dashes, label, .path = *path};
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
        for (int j = 0; j < MAX_RESULTS && c->results[j]; j++)
            if (strcmp(name, c->results[j]) == 0)
                add_file(in, RESULT, "--", name, &in->values[i]);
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

/* A result may replace an input, which has been read by then. */
static bool collide(const named_file *earlier, const named_file *later) {
    struct stat null;
    if (!same_inode(&earlier->status, &later->status) || strcmp(earlier->name, later->name) != 0 ||
        (!later->exists && !*later->name) ||
        (stat("/dev/null", &null) == 0 && same_inode(&later->status, &null)))
        return false;
    if (earlier->role != INPUT)
        return true;
    bool is_regular = S_ISREG(later->status.st_mode);
    return later->role == INPUT ? !is_regular : is_regular && later->role != RESULT;
}

static bool has_known_extension(const char *path) {
    static const char *const known[] = {"", ".npy", ".mtx", ".mm"};
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    name += *name == '.';
    size_t length = strlen(name) - (fnmatch("*.gz", name, FNM_CASEFOLD) == 0 ? strlen(".gz") : 0);
    const char *dot = memrchr(name, '.', length);
    size_t letters = dot ? (size_t)(name + length - dot) : 0;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (letters == strlen(known[i]) && strncasecmp(name + length - letters, known[i], letters) == 0)
            return true;
    return false;
}

static void review(const named_file *f) {
    if (f->is_descriptor && !f->exists)
        find_fault("%s is not an open descriptor", f->path);
    if (f->role == CHECKPOINT && is_stream(f))
        find_fault("--checkpoint is %s; it must be a regular file", f->path);
    if (f->role == RESULT && !is_stream(f) && !has_known_extension(f->path))
        find_fault("%s must end in .npy, .mtx or .mtx.gz", f->path);
    if (f->role == SPEEDS &&
        (fnmatch("*.npy", f->path, FNM_CASEFOLD) == 0 || fnmatch("*.mtx*", f->path, FNM_CASEFOLD) == 0))
        find_fault("%s is a matrix's name; the profile is text, and would replace it", f->path);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat printed;
        if (f->role != INPUT && !is_stream(f) && fstat(stream, &printed) == 0 && f->exists &&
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
            succeeded(in, dla_matrix_check_write(in->grid, f->path, NULL));
        if (f->role == CHECKPOINT)
            succeeded(in, dla_factors_check_save(in->grid, f->path));
    }
    return in->exit_status == 0;
}
