/* The fronts that read and write a matrix's file. */
#include "core/runtime.h"
#include "dist/operands.h"
#include "io/market.h"

dla_status dla_matrix_read(dla_grid *grid, const char *path, dla_type type, const dla_layout *layout,
                           dla_matrix **a) {
    call c;
    dla_matrix *made = NULL;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_pointer(&c, "path", path) &&
        dlai_check_pointer(&c, "a", a) && (type == DLA_DEFAULT_TYPE || dlai_check_element_type(&c, type)))
        made = dlai_call_allocate(&c, 1, sizeof *made);
    if (dlai_call_agree(&c)) {
        dlai_progress("read", 0);
        dlai_market_read(&c, path, grid, type, layout, made);
    }
    if (dlai_call_agree(&c))
        dlai_progress("read", 1);
    return dlai_matrix_deliver(&c, made, a);
}

static bool check_write_options(call *c, view a, const dla_write_options *options) {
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
    if (BEGIN_WITH(&c, {"a", a}) && dlai_check_pointer(&c, "path", path))
        check_write_options(&c, a->view, options);
    if (dlai_call_agree(&c))
        dlai_market_write(&c, path, a->view, options);
    if (dlai_call_agree(&c))
        dlai_progress("write", 1);
    return dlai_call_end(&c);
}
