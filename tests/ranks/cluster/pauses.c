#include "support/systems.h"
#include <dla/checkpoint.h>

/* The clock decides where a factorization pauses, and so must not decide how its products are sliced. */
TEST_ON(checkpoints, pauses_change_no_slices, 2) {
    SWEEP (12) {
        dla_method method = sweep_case % 2 ? DLA_LU : DLA_CHOLESKY;
        dla_type type = draw_type();
        dense values = dense_for(method, 0, type, draw(60, 90));
        dla_layout layout = {.block_rows = 12, .block_cols = 12};
        dense factored[2];
        for (int often = 0; often < 2; often++) {
            char name[16];
            snprintf(name, sizeof name, "%d.%d", sweep_case, often);
            dla_matrix *a = lay(dla_world(), type, &layout, values);
            dla_factors *factors;
            OK(dla_factor_resumable(a, method, NULL, temporary_path(name), often ? 0 : 1e9, NULL, &factors));
            keep_factors(factors);
            factored[often] = values_of(a);
        }
        CHECK(dense_equal(factored[0], factored[1]));
    }
}
