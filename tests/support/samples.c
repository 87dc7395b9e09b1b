#include "support/samples.h"

#include "support/device.h"

static const double BORDER = 77;

/* What the operands of one case tend to share. */
static struct habit {
    dla_grid *grid;
    dla_layout layout;
    int64_t offset;
    int strays; /* in quarters, how often an operand ignores the habit */
} habit;

dla_type draw_type(void) {
    return (dla_type)draw(DLA_F32, DLA_C128);
}

dla_op draw_op(void) {
    return (dla_op)draw(DLA_NO_TRANS, DLA_CONJ_TRANS);
}

dla_triangle draw_triangle(void) {
    return (dla_triangle)draw(DLA_LOWER, DLA_UPPER);
}

int64_t draw_size(int64_t most) {
    static const int64_t edges[] = {0, 1, 2, 5};
    return draw(0, 4) ? draw(1, most) : min64(most, edges[draw(0, 3)]);
}

dla_scalar draw_scalar(dla_type type) {
    return draw(0, 2) ? AT(dense_random(type, 1, 1), 0, 0) : (double)draw(0, 1);
}

static void release_grid(void *grid) {
    dla_grid_destroy(grid);
}

static void release_matrix(void *a) {
    dla_matrix_destroy(a);
}

static void release_vector(void *x) {
    dla_vector_destroy(x);
}

static void release_factors(void *factors) {
    dla_factors_destroy(factors);
}

dla_grid *keep_grid(dla_grid *grid) {
    return defer(release_grid, grid);
}

dla_matrix *keep(dla_matrix *a) {
    return defer(release_matrix, a);
}

dla_vector *keep_vector(dla_vector *x) {
    return defer(release_vector, x);
}

dla_factors *keep_factors(dla_factors *factors) {
    return defer(release_factors, factors);
}

dla_grid *draw_grid(void) {
    int size = draw(0, 4) ? world_size() : (int)draw(1, world_size());
    int rows = (int)draw(1, size);
    while (size % rows)
        rows--;
    dla_grid *grid;
    OK(dla_grid_create(dla_world(), rows, size / rows, &grid));
    return keep_grid(grid);
}

dla_grid *draw_tall_grid(void) {
    dla_grid *grid;
    OK(dla_grid_create(dla_world(), (int)draw(min64(2, world_size()), world_size()), 0, &grid));
    return keep_grid(grid);
}

dla_layout draw_layout(const dla_grid *grid) {
    static const int64_t blocks[] = {0, 1, 2, 3, 4, 4, 7, 8, 16, 100};
    dla_layout layout = {.block_rows = blocks[draw(0, 9)]};
    layout.block_cols = draw(0, 2) ? layout.block_rows : blocks[draw(0, 9)];
    if (draw(0, 1)) {
        layout.first_row = (int)draw(0, dla_grid_rows(grid) - 1);
        layout.first_col = (int)draw(0, dla_grid_cols(grid) - 1);
    }
    return layout;
}

void store_values(dla_matrix *a, dense values) {
    CHECK(dla_matrix_rows(a) == values.rows && dla_matrix_cols(a) == values.cols);
    REACH_UNTIL_RETURN(a);
    block mine = view_local(a->view);
    EACH (mine, i, j)
        dlai_block_set(mine, i, j, AT(values, dla_matrix_global_row(a, i), dla_matrix_global_col(a, j)));
}

static void read_own_values(const dla_matrix *a, dense values) {
    REACH_UNTIL_RETURN(a);
    block mine = view_local(a->view);
    block_fetch(mine, TO_READ);
    EACH (mine, i, j)
        AT(values, dla_matrix_global_row(a, i), dla_matrix_global_col(a, j)) = dlai_block_get(mine, i, j);
}

dense values_of(const dla_matrix *a) {
    dense values = dense_constant(dla_matrix_rows(a), dla_matrix_cols(a), 0);
    read_own_values(a, values);
    OK(dla_grid_sum(dla_matrix_grid(a), DLA_SCOPE_ALL, DLA_C128, values.entries, values.rows * values.cols));
    return values;
}

dla_matrix *lay(dla_grid *grid, dla_type type, const dla_layout *layout, dense values) {
    dla_matrix *a;
    OK(dla_matrix_create(grid, type, values.rows, values.cols, layout, &a));
    store_values(a, values);
    return keep(a);
}

typedef struct framed {
    dla_matrix *parent;
    span rows, cols;
} framed;

static void check_border(void *object) {
    const framed *f = object;
    REACH_UNTIL_RETURN(f->parent);
    block mine = view_local(f->parent->view);
    block_fetch(mine, TO_READ);
    EACH (mine, i, j) {
        int64_t row = dla_matrix_global_row(f->parent, i);
        int64_t col = dla_matrix_global_col(f->parent, j);
        if (row < f->rows.start || row >= f->rows.end || col < f->cols.start || col >= f->cols.end)
            CHECK_THAT(dlai_block_get(mine, i, j) == BORDER, "the border of a view was written to");
    }
}

static void forget_habit(void *object) {
    *(struct habit *)object = (struct habit){0};
}

static void form_habit(dla_grid *grid) {
    habit.grid = grid ? grid : draw_grid();
    habit.layout = draw_layout(habit.grid);
    habit.offset = draw(0, 1) * draw(0, 9);
    habit.strays = (int)(draw(0, 1) * draw(1, 4));
    defer(forget_habit, &habit);
}

dla_matrix *place(dla_grid *grid, dla_type type, dense values) {
    if (!habit.grid)
        form_habit(grid);
    bool strays = draw(1, 4) <= habit.strays;
    if (!grid)
        grid = strays && draw(0, 1) ? draw_grid() : habit.grid;
    dla_layout layout = strays || grid != habit.grid ? draw_layout(grid) : habit.layout;
    int64_t row = strays ? draw(0, 9) : habit.offset;
    int64_t col = strays ? draw(0, 9) : habit.offset;
    int64_t margin = draw(0, 2);
    layout.memory = draw_memory();
    framed *f = case_memory(1, sizeof *f);
    *f = (framed){NULL, {row, row + values.rows}, {col, col + values.cols}};
    f->parent = lay(grid, type, &layout, dense_constant(f->rows.end + margin, f->cols.end + margin, BORDER));
    defer(check_border, f);
    dla_matrix *a;
    OK(dla_matrix_view(f->parent, row, col, values.rows, values.cols, &a));
    store_values(a, values);
    return keep(a);
}

dla_matrix *read_public(const char *name) {
    dla_matrix *a;
    OK(dla_matrix_read(dla_world(), public_path(name), DLA_DEFAULT_TYPE, NULL, &a));
    return keep(a);
}
