/* The fronts that read and write a matrix's file. */
#include "core/runtime.h"
#include "dist/operands.h"
#include "io/factor_file.h"
#include "io/market.h"
#include "io/npy.h"
#include "io/shared_file.h"
#include <string.h>
#include <sys/stat.h>

static bool ends_in(const char *path, const char *suffix) {
    return strlen(path) >= strlen(suffix) && strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

static bool names_npy(call *c, const char *path) {
    if (ends_in(path, ".npz") || ends_in(path, ".npy.gz"))
        dlai_fail(
            &c->failure, DLA_ERR_UNSUPPORTED,
            "%s: NumPy's arrays are read and written as plain .npy files, not compressed or in archives",
            path);
    return ends_in(path, ".npy");
}

/* By its first bytes, or else by its name. Looking into a pipe would use it up. */
static bool is_npy(call *c, const char *path) {
    char head[sizeof FACTOR_MAGIC] = "";
    struct stat found;
    FILE *stream = stat(path, &found) == 0 && S_ISREG(found.st_mode) ? fopen(path, "rbe") : NULL;
    if (stream) {
        head[fread(head, 1, sizeof head - 1, stream)] = '\0';
        fclose(stream);
    }
    if (strcmp(head, FACTOR_MAGIC) == 0)
        return BAD_FILE(c, path, "the file holds factors, which dla_factors_load() reads");
    return memcmp(head, NPY_MAGIC, NPY_MAGIC_BYTES) == 0 || names_npy(c, path);
}

dla_status dla_matrix_read(dla_grid *grid, const char *path, dla_type type, const dla_layout *layout,
                           dla_matrix **a) {
    call c;
    dla_matrix *made = NULL;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_path(&c, path) && dlai_check_pointer(&c, "a", a) &&
        (type == DLA_DEFAULT_TYPE || dlai_check_element_type(&c, type)))
        made = dlai_call_allocate(&c, 1, sizeof *made);
    bool npy = made && c.comm.rank == 0 && is_npy(&c, path);
    if (dlai_call_agree(&c)) {
        dlai_progress("read", 0);
        dlai_comm_broadcast(c.comm, 0, &npy, sizeof npy);
        (npy ? dlai_npy_read : dlai_market_read)(&c, path, grid, type, layout, made);
    }
    if (dlai_call_agree(&c))
        dlai_progress("read", 1);
    return dlai_matrix_deliver(&c, made, a);
}

static bool check_write_options(call *c, view a, const dla_write_options *options) {
    dlai_call_share(c, "c_order", options->c_order != 0);
    dlai_call_share(c, "flat", options->flat != 0);
    return dlai_check_choice(c, "format", (int)options->format, DLA_FORMAT_ARRAY, DLA_FORMAT_COORDINATE) &&
           dlai_check_choice(c, "field", (int)options->field, DLA_FIELD_DEFAULT, DLA_FIELD_PATTERN) &&
           dlai_check_choice(c, "symmetry", (int)options->symmetry, DLA_GENERAL, DLA_HERMITIAN) &&
           dlai_check_reserved(c, "the options", options->reserved, sizeof options->reserved) &&
           (options->symmetry == DLA_GENERAL || dlai_check_square(c, "a matrix with a symmetry", a));
}

dla_status dla_matrix_write(const dla_matrix *a, const char *path, const dla_write_options *options) {
    static const dla_write_options defaults = {0};
    call c;
    options = options ? options : &defaults;
    bool npy = BEGIN_WITH(&c, {"a", a}) && dlai_check_path(&c, path) &&
               check_write_options(&c, a->view, options) && names_npy(&c, path);
    if (!npy && (options->c_order || options->flat))
        REFUSE(&c, "C order and a single dimension are for files whose names end in .npy");
    if (dlai_call_agree(&c))
        (npy ? dlai_npy_write : dlai_market_write)(&c, path, a->view, options);
    if (dlai_call_agree(&c))
        dlai_progress("write", 1);
    return dlai_call_end(&c);
}
