#include "files.h"

#include "formats/draft.h"
#include "formats/names.h"
#include "report.h"
#include "tiles.h"

static const dla_write_options defaults = {0};

/* NULL for a file that the library writes. */
static const file_format *own_format(const char *spelling, array_file *f) {
    const file_format *kind = split_output(spelling, f);
    return kind && kind->option ? kind : NULL;
}

static bool begin_output(array_file *f, const file_format *kind, const dla_write_options *o, draft *d) {
    if (o->format || o->field || o->symmetry)
        return fail(f, "--format, --field and --symmetry are for Matrix Market files");
    if (o->c_order && !kind->has_order)
        return fail(f, "--order is for files whose names end in .npy or .npz");
    if (o->flat && !kind->has_flat)
        return fail(f, "--flat is for NumPy's and HDF5 files");
    if (o->flat && f->array.rows != 1 && f->array.cols != 1)
        return fail(f, "only a single row or column can be written in one dimension");
    return check_built(f, kind) && begin_draft(f, d, kind->is_archive) &&
           (!kind->is_archive || choose_output_name(f, kind->codec));
}

bool check_write(invocation *in, const char *spelling, const dla_write_options *options) {
    array_file f = {.array.cols = 1};
    const file_format *kind = own_format(spelling, &f);
    if (!kind)
        return succeeded(in, dla_matrix_check_write(in->grid, spelling, options));
    draft d = {0};
    if (touches_files(in))
        begin_output(&f, kind, options ? options : &defaults, &d);
    end_draft(&d);
    return share_outcome(in, &f);
}

bool write_file(invocation *in, const dla_matrix *a, const char *spelling, const dla_write_options *options) {
    const dla_write_options *o = options ? options : &defaults;
    array_file f = {.array = {dla_matrix_type(a), dla_matrix_rows(a), dla_matrix_cols(a),
                              .by_rows = o->c_order, .is_flat = o->flat}};
    const file_format *kind = own_format(spelling, &f);
    if (!kind)
        return succeeded(in, dla_matrix_write(a, spelling, options));
    draft d = {0};
    const codec *c = kind->codec;
    if (touches_files(in) && begin_output(&f, kind, o, &d))
        c->create(&f, d.path);
    /* Only views of it are made, and those are only read. */
    if (share_outcome(in, &f) && move_tiles(in, &f, c, (dla_matrix *)a, true) && touches_files(in) &&
        c->finish(&f, d.path))
        deliver_draft(&f, &d);
    if (touches_files(in) && c)
        c->close();
    end_draft(&d);
    return share_outcome(in, &f);
}
