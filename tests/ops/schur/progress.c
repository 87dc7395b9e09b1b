/* Progress and cancelling in all that stands on the Schur form. */
#include "core/settings.h"
#include "ops/schur/checks.h"
#include "support/listener.h"

enum { SCHUR, QZ, EIG, EQUATION, EXPM, SQRTM, LOGM, KINDS };

static dla_status solve(int kind, const dla_matrix *a, const dla_matrix *b, dla_matrix *x) {
    dla_schur_options inside = {.region = DLA_INSIDE_UNIT_CIRCLE};
    if (kind >= EXPM)
        return (kind == EXPM ? dla_expm : kind == SQRTM ? dla_sqrtm : dla_logm)(a, x);
    return kind == SCHUR ? dla_schur(a, x, NULL, NULL, &inside, NULL)
           : kind == QZ  ? dla_qz(a, b, NULL, NULL, NULL, x, NULL, NULL, &inside, NULL)
           : kind == EIG ? dla_eig(a, NULL, NULL, NULL, case_memory(dla_matrix_rows(a), sizeof(double)), NULL)
                         : dla_sylvester(DLA_CONTINUOUS, a, a, b, x);
}

TEST(schur, progress_and_cancelling) {
    static const char *const tasks[] = {"schur", "schur", "eig", "equation", "expm", "sqrtm", "logm"};
    SWEEP (2 * KINDS) {
        int kind = sweep_case % KINDS, canceller = (int)draw(0, world_size() - 1);
        int64_t n = dlai_tuning.smallest_block > 3 ? 130 : 30;
        dla_type type = draw_type();
        dense values = dense_random(type, n, n), unset = dense_constant(n, n, NAN);
        dla_matrix *a = place(
            NULL, type, dense_rounded(type, dense_sum(0.5 / sqrt((double)n), values, 1, dense_identity(n))));
        for (int64_t i = 0; i < n; i++)
            AT(values, i, 3) = 0;
        dla_matrix *b = place(NULL, type, values), *x = place(NULL, type, unset);
        listener l = {.task = tasks[kind]};
        dla_set_progress(world_rank() == canceller ? listen_to : NULL, &l);
        OK(solve(kind, a, b, x));
        CHECK(world_rank() != canceller || l.latest == 1);
        int32_t reports = l.reports;
        OK(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_I32, &reports, 1));
        CHECK(reports >= 3);
        store_values(x, unset);
        for (int attempt = 0; attempt < 4; attempt++) {
            l = (listener){l.task, .cancels_at = (int)draw(1, reports - 1)};
            FAILS(solve(kind, a, b, x), DLA_ERR_CANCELLED, "cancelled");
            CHECK(l.latest < 1 && dense_equal(values_of(x), unset));
        }
        dla_set_progress(NULL, NULL);
    }
}
