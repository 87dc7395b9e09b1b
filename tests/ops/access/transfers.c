/* Random transfers in every mode, against the same ones done on a whole copy. */
#include "ops/access/transport.h"
#include "support/operands.h"

typedef struct trade {
    dla_combination how;
    bool listed;
    int64_t *rows, *cols;
    dense values;
    block array;
} trade;

static int64_t *draw_indices(int64_t count, int64_t length, bool listed) {
    int64_t *indices = case_memory(count, sizeof *indices);
    int64_t next = draw(0, length - count);
    for (int64_t i = 0; i < count; i++) {
        next = listed && (next >= length || draw(0, 1)) ? draw(0, length - 1) : next;
        indices[i] = next++;
    }
    return indices;
}

/* Small whole numbers add up exactly in any order. */
static dense draw_whole_numbers(dla_type type, int64_t rows, int64_t cols) {
    dense a = dense_random(type, rows, cols);
    EACH (a, i, j)
        AT(a, i, j) = make_scalar(round(50 * creal(AT(a, i, j))), round(50 * cimag(AT(a, i, j))));
    return a;
}

static trade draw_trade(dla_type type, dense whole, dla_combination how, int64_t most) {
    trade t = {how, draw(0, 1),
               .values = draw_whole_numbers(type, draw(0, min64(most, whole.rows)),
                                            draw(0, min64(most, whole.cols)))};
    t.rows = draw_indices(t.values.rows, whole.rows, t.listed);
    t.cols = draw_indices(t.values.cols, whole.cols, t.listed);
    int64_t ld = t.values.rows + draw(0, 2);
    t.array = (block){type, case_memory(ld * t.values.cols, type_size(type)), t.values.rows, t.values.cols,
                      .ld = ld};
    return t;
}

static void issue_update(dla_matrix *a, trade t) {
    block b = t.array;
    EACH (b, i, j)
        dlai_block_set(b, i, j, AT(t.values, i, j));
    if (t.listed && t.how <= DLA_COMBINE_SUM)
        OK((t.how ? dla_accumulate_indexed : dla_put_indexed)(a, t.rows, t.cols, b.rows, b.cols, b.data,
                                                              b.ld));
    else if (t.listed)
        OK(dla_combine_indexed(a, t.how, t.rows, t.cols, b.rows, b.cols, b.data, b.ld));
    else if (t.how <= DLA_COMBINE_SUM)
        OK((t.how ? dla_accumulate : dla_put)(a, *t.rows, *t.cols, b.rows, b.cols, b.data, b.ld));
    else
        OK(dla_combine(a, t.how, *t.rows, *t.cols, b.rows, b.cols, b.data, b.ld));
    dlai_block_fill(b, NAN);
}

static void issue_get(dla_matrix *a, trade t) {
    block b = t.array;
    OK(t.listed ? dla_get_indexed(a, t.rows, t.cols, b.rows, b.cols, b.data, b.ld)
                : dla_get(a, *t.rows, *t.cols, b.rows, b.cols, b.data, b.ld));
}

static void model_update(dense whole, trade t) {
    EACH (t.values, i, j) {
        dla_scalar *entry = &AT(whole, t.rows[i], t.cols[j]);
        dla_scalar value = AT(t.values, i, j);
        *entry = t.how == DLA_COMBINE_REPLACE ? value
                 : t.how == DLA_COMBINE_SUM   ? *entry + value
                 : t.how == DLA_COMBINE_MAX   ? fmax(creal(*entry), creal(value))
                                              : fmin(creal(*entry), creal(value));
    }
}

static void open_to_all(dla_matrix *a) {
    int *all = case_memory(world_size(), sizeof *all);
    for (int rank = 0; rank < world_size(); rank++)
        all[rank] = rank;
    OK(dla_access_post(a, all, world_size()));
    OK(dla_access_start(a, all, world_size()));
}

/* Either one rank mixes all combinations, or all ranks use one that commutes. */
static void update_at_random(dla_matrix *a, dense whole, dla_access_mode mode) {
    dla_type type = dla_matrix_type(a);
    int64_t last = type_is_complex(type) ? DLA_COMBINE_SUM : DLA_COMBINE_MIN;
    int64_t soloist = draw(0, 1) ? draw(0, world_size() - 1) : -1;
    int64_t common = draw(DLA_COMBINE_SUM, last);
    int64_t most = mode != DLA_ACCESS_IMMEDIATE && draw(0, 1) ? 4 : INT64_MAX; /* small ones are batched */
    for (int i = 0; i < (most == 4 ? 100 : 8); i++) {
        trade t = draw_trade(type, whole, (dla_combination)(soloist < 0 ? common : draw(0, last)),
                             draw(0, 9) ? most : INT64_MAX);
        EACH (t.values, row, col) /* repeated puts agree, since MPI does not order them */
            if (mode == DLA_ACCESS_IMMEDIATE && t.how == DLA_COMBINE_REPLACE)
                AT(t.values, row, col) = (double)(t.rows[row] - 3 * t.cols[col]);
        if ((soloist < 0 ? draw(0, world_size() - 1) : soloist) == world_rank())
            issue_update(a, t);
        model_update(whole, t);
    }
}

static void finish(dla_matrix *a, dla_access_mode mode) {
    if (mode == DLA_ACCESS_PAIRWISE && draw(0, 2)) {
        OK(dla_access_complete(a));
        if (draw(0, 2)) {
            OK(dla_access_wait(a));
            return;
        }
    }
    OK(dla_access_fence(a));
}

static void get_at_random(dla_matrix *a, dense whole, dla_access_mode mode) {
    trade mine = {0};
    for (int rank = 0; rank < world_size(); rank++) {
        trade t = draw_trade(dla_matrix_type(a), whole, DLA_COMBINE_REPLACE, INT64_MAX);
        mine = rank == world_rank() ? t : mine;
    }
    issue_get(a, mine);
    if (mode != DLA_ACCESS_IMMEDIATE)
        finish(a, mode);
    EACH (mine.array, i, j)
        CHECK(dlai_block_get(mine.array, i, j) == AT(whole, mine.rows[i], mine.cols[j]));
}

TEST(access, sweep) {
    SWEEP (60) {
        dla_access_mode mode = (dla_access_mode)(sweep_case % 3);
        dlai_tuning.has_no_windows = draw(0, 1) && can_do_without_windows();
        dla_type type = draw_type();
        int64_t most = mode == DLA_ACCESS_IMMEDIATE ? 8 : 60; /* each piece may wait for its owner */
        dense whole = draw_whole_numbers(type, draw_size(60), draw_size(most));
        dla_matrix *a = place(NULL, type, whole);
        OK(dla_access_begin(a, mode));
        for (int round = 0; round < 2; round++) {
            if (mode == DLA_ACCESS_PAIRWISE)
                open_to_all(a);
            update_at_random(a, whole, mode);
            if (mode != DLA_ACCESS_DEFERRED || draw(0, 1))
                finish(a, mode);
            if (mode == DLA_ACCESS_PAIRWISE)
                open_to_all(a);
            get_at_random(a, whole, mode);
            if (mode == DLA_ACCESS_IMMEDIATE)
                finish(a, mode);
        }
        OK(dla_access_end(a));
        CHECK(dense_equal(values_of(a), whole));
    }
}

/* Before the owners have applied them. */
BRIEF_TEST(access, pairwise_gets_see_own_updates) {
    SWEEP (30) {
        dla_type type = draw_type();
        dense whole = draw_whole_numbers(type, draw_size(60), draw_size(40));
        dla_matrix *a = place(NULL, type, whole);
        bool is_origin = draw(0, world_size() - 1) == world_rank();
        OK(dla_access_begin(a, DLA_ACCESS_PAIRWISE));
        open_to_all(a);
        for (int i = 0; i < 10; i++) {
            trade t = draw_trade(
                type, whole,
                (dla_combination)draw(0, type_is_complex(type) ? DLA_COMBINE_SUM : DLA_COMBINE_MIN),
                INT64_MAX);
            if (is_origin)
                issue_update(a, t);
            model_update(whole, t);
        }
        trade asked = draw_trade(type, whole, DLA_COMBINE_REPLACE, INT64_MAX);
        issue_get(a, asked);
        OK(dla_access_complete(a));
        EACH (asked.array, i, j)
            CHECK(!is_origin || dlai_block_get(asked.array, i, j) == AT(whole, asked.rows[i], asked.cols[j]));
        OK(dla_access_wait(a));
        OK(dla_access_end(a));
        CHECK(dense_equal(values_of(a), whole));
    }
}

static bool holds(const dla_vector *x, dense column) {
    return dense_equal(column_of_vector(x), column);
}

TEST(access, index_vectors) {
    SWEEP (30) {
        dla_type type = draw_type();
        bool in_place = draw(0, 3) == 0;
        dense far = draw_whole_numbers(type, draw(1, 50), 1);
        dense map = dense_constant(in_place ? far.rows : draw_size(90), 1, 0);
        dense near = dense_constant(map.rows, 1, 0);
        dla_vector *b = place_vector(type, far);
        dla_vector *a = in_place ? b : place_vector(type, near);
        EACH (map, i, j) {
            int64_t index = draw(0, far.rows - 1);
            AT(map, i, j) = (double)index;
            AT(near, i, j) = AT(far, index, 0);
        }
        dla_vector *indices = place_vector((dla_type)draw(DLA_F32, DLA_F64), map);
        OK(dla_vector_take(b, indices, a));
        CHECK(holds(a, near));
        far = in_place ? dense_part(near, 0, 0, near.rows, 1) : far;
        EACH (map, i, j)
            AT(far, (int64_t)creal(AT(map, i, j)), 0) += AT(near, i, j);
        OK(dla_vector_add_at(a, indices, b));
        CHECK(holds(b, far));
    }
}

BRIEF_TEST(access, index_vector_refusals) {
    dla_vector *ones = place_vector(DLA_F64, dense_constant(3, 1, 1));
    dla_vector *sums = place_vector(DLA_F64, dense_constant(6, 1, 0));
    dla_vector *map = place_vector(DLA_F64, (dense){3, 1, (dla_scalar[]){2, 2, 4}});
    SURVIVES_ALLOCATION_FAILURES(dla_vector_add_at(ones, map, sums));
    const double wrong[] = {6, -1, 0.5, NAN};
    for (int i = 0; i < 4; i++) {
        dla_vector *bad = place_vector(DLA_F64, (dense){3, 1, (dla_scalar[]){0, 1, wrong[i]}});
        FAILS(dla_vector_add_at(ones, bad, sums), DLA_ERR_ARGUMENT, "entry 2 of map");
    }
    FAILS(dla_vector_take(ones, map, sums), DLA_ERR_ARGUMENT, "map is 3 x 1; it must be 6 x 1");
    FAILS(dla_vector_take(sums, place_vector(DLA_C64, dense_constant(3, 1, 0)), ones), DLA_ERR_ARGUMENT,
          "real");
    CHECK(holds(sums, (dense){6, 1, (dla_scalar[]){0, 0, 2, 0, 1, 0}}));
}
