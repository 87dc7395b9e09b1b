/* What LU, Cholesky and QR get from the loop that they share. */
#include "core/settings.h"
#include "support/systems.h"

static const dla_method METHODS[] = {DLA_LU, DLA_CHOLESKY, DLA_QR};

static int cancel_early(void *context, const char *task, double fraction) {
    return keep_progress(context, task, fraction) || fraction > 0.2;
}

TEST(pipeline, any_rank_can_cancel) {
    SWEEP (18) {
        enum { N = 96 };
        dlai_tuning.smallest_block = dlai_tuning.factor_panel = 4;
        dla_type type = draw_type();
        dla_grid *grid = draw_grid();
        dla_layout layout = {.block_rows = draw(4, 6), .block_cols = 4};
        dense values = dense_definite(type, N);
        int canceller = dla_grid_rank_at(grid, (int)draw(0, dla_grid_rows(grid) - 1),
                                         (int)draw(0, dla_grid_cols(grid) - 1));
        double latest = 0;
        dla_factors *f;
        dla_matrix *a = lay(grid, type, &layout, values);
        dla_set_progress(world_rank() == canceller ? cancel_early : NULL, &latest);
        FAILS(dla_factor(a, METHODS[sweep_case % 3], NULL, &f), DLA_ERR_CANCELLED, "of 96 columns");
        dla_set_progress(NULL, NULL);
        /* The canceller is heard at its next block, and a working copy's are up to four times as wide. */
        int64_t widest = dlai_tuning.keeps_layouts ? 4 : 16;
        CHECK(!f && dla_error_col() >= 8 && dla_error_col() <= 12 + widest * (world_size() + 1));

        a = lay(grid, type, &layout, values);
        check_factors_solve(values, factored(a, METHODS[sweep_case % 3], DLA_LOWER), type, DLA_NO_TRANS, 2);
    }
}

static int64_t messages_to_factor(dla_matrix *a, dla_method method) {
    dla_counters cost;
    dla_counters_reset();
    dla_counters_enable(true);
    factored(a, method, DLA_LOWER);
    dla_counters_enable(false);
    OK(dla_counters_get("dla_factor", &cost));
    return cost.messages;
}

TEST_ON(pipeline, only_a_listener_costs_a_reduction_per_panel, 2, 3) {
    enum { PANELS = 10, WIDTH = 32, N = PANELS * WIDTH };
    dla_grid *column;
    OK(dla_grid_create(dla_world(), world_size(), 1, &column));
    keep_grid(column);
    dense values = dense_definite(DLA_F64, N);
    dlai_tuning.factor_panel = WIDTH;
    dlai_tuning.keeps_layouts = true;
    for (int i = 0; i < 3; i++) {
        dla_matrix *unheard = lay(column, DLA_F64, NULL, values), *heard = lay(column, DLA_F64, NULL, values);
        int64_t quiet = messages_to_factor(unheard, METHODS[i]);
        double latest = 0;
        dla_set_progress(keep_progress, &latest);
        int64_t extra = messages_to_factor(heard, METHODS[i]) - quiet;
        dla_set_progress(NULL, NULL);
        CHECK(latest == 1 && extra == (world_size() > 1 ? PANELS : 0));
        CHECK(world_size() == 1 || dense_equal(values_of(heard), values_of(unheard)));
    }
}
