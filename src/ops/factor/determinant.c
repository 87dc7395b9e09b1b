#include "dist/move/messages.h"
#include "ops/factor/fronts.h"
#include "ops/shared/storage.h"

dla_status dla_log_determinant(const dla_factors *factors, double *log_magnitude, dla_scalar *phase) {
    call c;
    determinant result = {-INFINITY, 0};
    dlai_call_begin_with_square(&c, __func__, factors);
    while (dlai_next_pass(&c))
        if (!factors_are_singular(factors))
            result = method_of(factors)->determinant(&c, factors);
    if (call_ok(&c))
        replicate(c.comm, 0, RECORD(result));
    if (call_ok(&c) && log_magnitude)
        *log_magnitude = result.log_magnitude;
    if (call_ok(&c) && phase)
        *phase = result.phase;
    return dlai_call_end(&c);
}
