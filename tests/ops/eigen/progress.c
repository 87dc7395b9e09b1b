/* Progress and cancelling in the eigensolvers and the SVD. */
#include "core/settings.h"
#include "support/bands.h"
#include "support/listener.h"
#include "support/spectra.h"

enum { PAIRS, FEW, VALUES, BAND, OVERLAP, ITERATION, SVD, LARGEST, KINDS };

typedef struct problem {
    int kind;
    dla_matrix *a, *b, *x, *y;
    double *values;
} problem;

static problem draw_problem(int kind, int64_t n) {
    dla_type type = draw_type();
    int64_t m = kind >= SVD ? n * draw(1, 2) : n, count = kind == LARGEST ? 2 : n;
    return (problem){kind,
                     kind == BAND ? place_band(NULL, random_band(type, n, draw(0, 1) ? 1 : 3, 0))
                                  : place(NULL, type, dense_random(type, m, n)),
                     place(NULL, type, dense_identity(n)),
                     place_unset(type, m, count),
                     place_unset(type, count, n),
                     case_memory(n, sizeof(double))};
}

static dla_status solve(problem p, double tolerance) {
    dla_eigh_options few = {
        .subset = DLA_SUBSET_INDEX, .count = 2, .iteration_tolerance = p.kind == ITERATION ? 1e-3 : 0};
    if (p.kind >= SVD)
        return dla_svd_largest(p.a, dla_matrix_cols(p.x), p.values, p.x, p.y,
                               &(dla_svd_options){.iteration_tolerance = tolerance});
    if (p.kind == OVERLAP)
        return dla_eigh_generalized(DLA_FORM_AX_LBX, p.a, p.b, p.values, p.x,
                                    &(dla_eigh_options){.overlap_tolerance = 1e-3}, NULL);
    return dla_eigh(p.a, p.values, p.kind == VALUES ? NULL : p.x,
                    p.kind == FEW || p.kind == ITERATION ? &few : NULL, NULL);
}

TEST(eigen, progress_and_cancelling) {
    SWEEP (3 * KINDS) {
        problem p = draw_problem(sweep_case % KINDS, dlai_tuning.smallest_block > 3 ? 130 : 40);
        double tolerance = (double)draw(0, 1) * 1e-2;
        int canceller = (int)draw(0, world_size() - 1);
        listener l = {.task = p.kind >= SVD ? "svd" : "eigen"};
        dla_set_progress(world_rank() == canceller ? listen_to : NULL, &l);
        OK(solve(p, tolerance));
        CHECK(world_rank() != canceller || l.latest == 1);
        int32_t reports = l.reports;
        OK(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_I32, &reports, 1));
        CHECK(reports >= 2);
        for (int attempt = 0; attempt < 4; attempt++) {
            l = (listener){l.task, .cancels_at = (int)draw(1, reports - 1)};
            FAILS(solve(p, tolerance), DLA_ERR_CANCELLED, "cancelled");
            CHECK(l.latest < 1);
        }
        dla_set_progress(NULL, NULL);
        OK(solve(p, tolerance));
    }
}

BRIEF_TEST(eigen, progress_is_steady) {
    for (int kind = PAIRS; kind <= SVD; kind += SVD) {
        problem p = draw_problem(kind, 500);
        listener l = {.task = kind == SVD ? "svd" : "eigen"};
        dla_set_progress(listen_to, &l);
        OK(solve(p, 0));
        dla_set_progress(NULL, NULL);
        CHECK(l.latest == 1 && l.reports > 15 && l.longest_step < 0.35);
    }
}
