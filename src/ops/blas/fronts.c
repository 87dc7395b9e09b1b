#include "ops/blas/fronts.h"

bool dlai_begin_with_real_allowed(call *c, const char *name, const dla_matrix *a, bool packed,
                                  operand vector) {
    dlai_call_begin_on_largest(c, name, (const operand[]){{"a", a}, vector, {NULL, NULL}});
    if (!dlai_admit_operand(c, (operand){"a", a}, packed && matrix_is_packed(a)) ||
        !dlai_admit_operand(c, vector, false))
        return false;
    view x = vector.matrix->view;
    if (x.type != a->view.type &&
        (type_is_complex(x.type) || type_is_single(x.type) != type_is_single(a->view.type)))
        return REFUSE(c, "a is %s but %s is %s; it must have a's type, or be real in a's precision",
                      type_name(a->view.type), vector.name, type_name(x.type));
    return !dlai_blocks_overlap(view_local(x), view_local(a->view)) ||
           REFUSE(c, "%s overlaps a", vector.name);
}
