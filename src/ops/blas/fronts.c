#include "ops/blas/fronts.h"

bool dlai_begin_with_real_allowed(call *c, const char *name, const dla_matrix *a, operand vector) {
    const operand operands[] = {{"a", a}, vector, {NULL, NULL}};
    dlai_call_begin_on_largest(c, name, operands);
    for (const operand *o = operands; o->name; o++) {
        if (!dlai_check_matrix(c, o->name, o->matrix) ||
            !dlai_call_admit(c, o->name, o->matrix->view.grid, false))
            return false;
        dlai_share_view(c, o->name, o->matrix->view);
    }
    view x = vector.matrix->view;
    if (x.type != a->view.type &&
        (type_is_complex(x.type) || type_is_single(x.type) != type_is_single(a->view.type)))
        return REFUSE(c, "a is %s but %s is %s; it must have a's type, or be real in a's precision",
                      type_name(a->view.type), vector.name, type_name(x.type));
    return !dlai_blocks_overlap(view_local(x), view_local(a->view)) ||
           REFUSE(c, "%s overlaps a", vector.name);
}
