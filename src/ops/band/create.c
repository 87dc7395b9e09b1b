/* Making band matrices, and setting their entries. */
#include "dist/handles/operands.h"
#include "ops/band/band.h"
#include <inttypes.h>

dla_status dla_matrix_create_band(dla_grid *grid, dla_type type, int64_t n, int64_t lower, int64_t upper,
                                  dla_matrix **a) {
    call c;
    dla_matrix *made = NULL;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_pointer(&c, "a", a)) {
        made = dlai_call_allocate(&c, 1, sizeof *made);
        dlai_band_allocate(&c, made, grid, type, n, lower, upper);
    }
    return dlai_matrix_deliver(&c, made, a);
}

int64_t dla_band_lower(const dla_matrix *a) {
    return matrix_band(a) ? matrix_band(a)->lower : -1;
}

int64_t dla_band_upper(const dla_matrix *a) {
    return matrix_band(a) ? matrix_band(a)->upper : -1;
}

bool dlai_band_begin(call *c, const char *name, const dla_matrix *a, const char *other_name,
                     const dla_matrix *other) {
    return BEGIN_TAKING(c, name, 1, 0, {"a", a}, {other_name, other}) &&
           (matrix_band(a) || REFUSE(c, "a is dense; it must be a band matrix"));
}
