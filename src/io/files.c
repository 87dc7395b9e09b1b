/* The fronts that read and write a matrix's file. */
#include "core/progress.h"
#include "dist/handles/operands.h"
#include "io/factor_file.h"
#include "io/market.h"
#include "io/npy.h"
#include "io/shared_file.h"
#include "io/warning.h"
#include <string.h>

static bool ends_in(const char *path, const char *suffix) {
    return strlen(path) >= strlen(suffix) && strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

static bool check_not_archive(call *c, const char *path) {
    if (ends_in(path, ".npz") || ends_in(path, ".npy.gz"))
        dlai_fail(
            &c->failure, DLA_ERR_UNSUPPORTED,
            "%s: NumPy's arrays are read and written as plain .npy files, not compressed or in archives",
            path);
    return call_ok(c);
}

/* By its first bytes, or else by its name. NumPy's data is read at any offset, so a pipe's is `spooled`. */
static bool is_npy(call *c, line_reader *lines, int *spooled) {
    if (dlai_lines_begin_with(lines, FACTOR_MAGIC))
        return BAD_FILE(c, lines->path, "the file holds factors, which dla_factors_load() reads");
    if (!dlai_lines_begin_with(lines, NPY_MAGIC))
        return ends_in(lines->path, ".npy");
    if (!dlai_lines_are_plain(lines) && dlai_lines_spool(lines))
        *spooled = lines->descriptor;
    return true;
}

static void read_file(call *c, const char *path, dla_grid *grid, dla_type type, const dla_layout *layout,
                      structure form, dla_matrix *a) {
    dlai_progress("read", 0);
    line_reader *lines = c->comm.rank == 0 ? dlai_lines_open(c, path) : NULL;
    int spooled = -1;
    bool npy = lines && is_npy(c, lines, &spooled);
    if (dlai_call_agree(c)) {
        dlai_comm_broadcast(c->comm, 0, &npy, sizeof npy);
        if (npy)
            dlai_npy_read(c, path, spooled, grid, type, layout, form, a);
        else
            dlai_market_read(c, path, lines, grid, type, layout, form, a);
    }
    dlai_lines_close(lines);
}

/* The rest of a call that has begun. */
static dla_status read_as(call *c, dla_grid *grid, const char *path, dla_type type, const dla_layout *layout,
                          structure form, dla_matrix **a) {
    dla_matrix *made = NULL;
    if (call_ok(c) && dlai_check_path(c, path) && dlai_check_pointer(c, "a", a) &&
        (type == DLA_DEFAULT_TYPE || dlai_check_element_type(c, type)))
        made = dlai_call_allocate(c, 1, sizeof *made);
    if (made)
        check_not_archive(c, path);
    dlai_forget_warning();
    if (dlai_call_agree(c))
        read_file(c, path, grid, type, layout, form, made);
    if (dlai_call_agree(c)) {
        dlai_packed_keep_hermitian(made);
        dlai_progress("read", 1);
    }
    return dlai_matrix_deliver(c, made, a);
}

dla_status dla_matrix_read(dla_grid *grid, const char *path, dla_type type, const dla_layout *layout,
                           dla_matrix **a) {
    call c;
    dlai_call_begin(&c, __func__, grid);
    return read_as(&c, grid, path, type, layout, GENERAL, a);
}

dla_status dla_matrix_read_packed(dla_grid *grid, const char *path, dla_type type, dla_structure kind,
                                  dla_triangle part, const dla_layout *layout, dla_matrix **a) {
    call c;
    structure form = GENERAL;
    if (dlai_call_begin(&c, __func__, grid))
        dlai_check_structure(&c, kind, part, &form);
    return read_as(&c, grid, path, type, layout, form, a);
}

/* The programs that open such a file would find Matrix Market in it. */
static bool check_format_is_ours(call *c, const char *path) {
    static const char *const foreign[] = {".csv",  ".tsv", ".csv.gz", ".tsv.gz", ".mat",  ".h5",
                                          ".hdf5", ".nc",  ".json",   ".xls",    ".xlsx", ".parquet",
                                          ".pkl",  ".pt",  ".rds",    ".jld2",   ".bz2",  ".xz",
                                          ".zst",  ".zip", ".tar",    ".tar.gz"};
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        if (ends_in(path, foreign[i]))
            return dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED,
                             "%s: dla does not write %s files; let the name end in .npy, .mtx or .mtx.gz",
                             path, foreign[i]);
    return check_not_archive(c, path);
}

static bool check_write_options(call *c, const dla_write_options *options) {
    dlai_call_share(c, "c_order", options->c_order != 0);
    dlai_call_share(c, "flat", options->flat != 0);
    return dlai_check_choice(c, "format", (int)options->format, DLA_FORMAT_ARRAY, DLA_FORMAT_COORDINATE) &&
           dlai_check_choice(c, "field", (int)options->field, DLA_FIELD_DEFAULT, DLA_FIELD_PATTERN) &&
           dlai_check_choice(c, "symmetry", (int)options->symmetry, DLA_GENERAL, DLA_HERMITIAN) &&
           dlai_check_reserved(c, "the options", options->reserved, sizeof options->reserved);
}

/* Checks that the name and the options go together, and returns whether they ask for NumPy's format. */
static bool writes_npy(call *c, const char *path, const dla_write_options *options) {
    if (!dlai_check_path(c, path) || !check_write_options(c, options) || !check_format_is_ours(c, path))
        return false;
    bool npy = ends_in(path, ".npy");
    if (npy && (options->format || options->field || options->symmetry))
        REFUSE(c, "the format, field and symmetry are for Matrix Market files, and %s is NumPy's", path);
    if (!npy && (options->c_order || options->flat))
        REFUSE(c, "C order and a single dimension are for files whose names end in .npy");
    if (options->field == DLA_FIELD_PATTERN && options->format == DLA_FORMAT_ARRAY)
        REFUSE(c, "a pattern needs the coordinate format");
    return npy;
}

static const dla_write_options default_options = {0};

dla_status dla_matrix_write(const dla_matrix *a, const char *path, const dla_write_options *options) {
    call c;
    options = options ? options : &default_options;
    bool npy = BEGIN_WITH_PACKED(&c, __func__, 1, {"a", a}) && writes_npy(&c, path, options);
    if (call_ok(&c) && options->symmetry != DLA_GENERAL)
        dlai_check_square(&c, "a matrix with a symmetry", a->view);
    if (dlai_call_agree(&c))
        (npy ? dlai_npy_write : dlai_market_write)(&c, path, a, options);
    if (dlai_call_agree(&c))
        dlai_progress("write", 1);
    return dlai_call_end(&c);
}

dla_status dla_matrix_check_write(dla_grid *grid, const char *path, const dla_write_options *options) {
    call c;
    bool npy =
        dlai_call_begin(&c, __func__, grid) && writes_npy(&c, path, options ? options : &default_options);
    if (dlai_call_agree(&c) && npy)
        dlai_output_try(&c, path);
    else if (call_ok(&c) && c.comm.rank == 0)
        dlai_replacement_try(&c.failure, path);
    dlai_call_agree(&c);
    return dlai_call_end(&c);
}
