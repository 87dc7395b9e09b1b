#include "files.h"

#include "formats/names.h"
#include "formats/sniff.h"
#include "formats/system.h"
#include "report.h"
#include "tiles.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool is_market_file(const char *spelling) {
    array_file f = {.source = spelling};
    split_input(spelling, &f);
    return is_regular_file(spelling) && sniff(&f) == FORMAT_MARKET;
}

/* Text is read twice, so a pipe's is kept in a file. */
static bool make_rereadable(array_file *f, const file_format *kind, scratch *copy) {
    struct stat found;
    if (stat(f->path, &found) != 0)
        return fail_to_read(f);
    if (S_ISREG(found.st_mode)) {
        FILE *trial = fopen(f->path, "rbe");
        return close_after(trial, trial) || fail_to_read(f);
    }
    if (S_ISDIR(found.st_mode)) {
        errno = EISDIR;
        return fail_to_read(f);
    }
    if (kind->is_archive)
        return fail(f, "an archive must be a regular file, not a pipe or a device");
    FILE *pipe = fopen(f->path, "rbe");
    if (!pipe)
        return fail_to_read(f);
    f->source = copy->path;
    return close_after(pipe, open_scratch(copy, NULL) && copy_bytes(pipe, copy->stream, INT64_MAX)) ||
           fail_for_scratch(f);
}

static format_kind open_input(array_file *f, scratch *copy) {
    format_kind found = sniff(f);
    const file_format *kind = &formats[found];
    if (*f->fault || !check_built(f, kind))
        return found;
    if (!kind->codec) {
        if (*f->name && is_regular_file(f->path))
            fail(f, "it holds one matrix, so no \"%s\" can follow its name", f->name);
    } else if (make_rereadable(f, kind, copy) && (!kind->is_archive || choose_input_name(f, kind->codec)) &&
               kind->codec->open(f) && !kind->codec->read && sniff(f) != FORMAT_NPY)
        fail(f, "\"%s\" is not one of NumPy's arrays", f->name);
    return found;
}

/* The library reads a copy that rank 0 has open, and so names it by its descriptor. */
static dla_status read_member(invocation *in, array_file *f, dla_matrix **a) {
    char alias[sizeof(scratch){0}.path];
    snprintf(alias, sizeof alias, "%s", touches_files(in) ? f->source : "");
    dla_status status = dla_grid_broadcast(in->grid, DLA_SCOPE_ALL, 0, DLA_BYTE, alias, sizeof alias);
    if (status == DLA_OK)
        status = dla_matrix_read(in->grid, alias, DLA_DEFAULT_TYPE, &in->layout, a);
    const char *named = status == DLA_OK ? NULL : strstr(dla_error_message(), alias);
    if (named)
        give_up(in, EXIT_USAGE, "%s:%s%s", f->path, f->name, named + strlen(alias));
    return status;
}

dla_matrix *read_file(invocation *in, const char *spelling, array *shape) {
    array_file f = {0};
    scratch copy = {0};
    split_input(spelling, &f);
    int32_t found = touches_files(in) ? (int32_t)open_input(&f, &copy) : 0;
    dla_matrix *a = NULL;
    if (share_outcome(in, &f) && succeeded(in, dla_grid_max(in->grid, DLA_SCOPE_ALL, DLA_I32, &found, 1))) {
        const codec *c = formats[found].codec;
        if (!c || !c->read)
            succeeded(in, c ? read_member(in, &f, &a)
                            : dla_matrix_read(in->grid, spelling, DLA_DEFAULT_TYPE, &in->layout, &a));
        else if (succeeded(in, dla_matrix_create(in->grid, f.array.type, f.array.rows, f.array.cols,
                                                 &in->layout, &a)))
            move_tiles(in, &f, c, a, false);
        if (in->exit_status == 0)
            warn(in, c ? f.warning : dla_file_warning());
    }
    if (touches_files(in) && formats[found].codec)
        formats[found].codec->close();
    close_scratch(&copy);
    *shape = f.array;
    if (in->exit_status == 0)
        return a;
    in->exit_status = EXIT_USAGE;
    dla_matrix_destroy(a);
    return NULL;
}
