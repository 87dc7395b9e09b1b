/* What must hold for every operation. */
#include "core/blas_reach.h"
#include "promises/everywhere/tour.h"
#include "support/device.h"
#include <sys/mman.h>
#include <unistd.h>

static dla_grid *grid_of(int rows, int cols) {
    dla_grid *grid;
    OK(dla_grid_create(dla_world(), rows, cols, &grid));
    return keep_grid(grid);
}

TEST_ON(everywhere, ranks_without_data, 2, 6) {
    static const int64_t orders[] = {0, 1, 2, 5};
    SWEEP (4) {
        test_problems *plan = plan_tour(draw_type(), orders[sweep_case % 4]);
        for (int64_t size = 1; size <= 4; size += 3) {
            dla_layout layout = {.block_rows = size, .block_cols = size, .memory = draw_memory()};
            take_tour(plan, (test_layout){dla_world(), layout, lay, false});
            if (world_size() == 2)
                take_tour(plan, (test_layout){grid_of(2, 1), layout, lay, false});
        }
    }
}

static test_layout draw_test_layout(matrix_maker *make) {
    dla_grid *grid = draw_grid();
    return (test_layout){grid, draw_layout(grid), make, false};
}

TEST_ON(everywhere, same_bits_twice, 4) {
    SWEEP (4) {
        test_problems *plan = plan_tour((dla_type)(DLA_F32 + sweep_case % 4), draw(20, 50));
        test_layout where = draw_test_layout(lay);
        where.layout.memory = sweep_case % 2 ? draw_memory() : DLA_MEMORY_DEVICE;
        uint64_t first = take_tour(plan, where);
        CHECK(take_tour(plan, where) == first);
    }
}

TEST_ON(everywhere, one_rank_out_of_memory, 2) {
    SWEEP (2) {
        test_problems *plan = plan_tour(draw_type(), 9);
        dla_grid *grid = draw(0, 1) ? dla_world() : grid_of(0, 1);
        fail_allocations_on(sweep_case % 2 ? 0 : world_size() - 1);
        take_tour(plan, (test_layout){grid,
                                      {.block_rows = 2,
                                       .block_cols = draw(1, 2),
                                       .memory = sweep_case % 2 ? DLA_MEMORY_HOST : DLA_MEMORY_DEVICE},
                                      lay,
                                      true});
    }
}

typedef struct mapping {
    char *start;
    size_t bytes;
} mapping;

static void unmap(void *object) {
    const mapping *m = object;
    CHECK(munmap(m->start, m->bytes) == 0);
}

/* With the largest leading dimension, and memory only under the entries. */
static dla_matrix *lay_far_apart(dla_grid *grid, dla_type type, const dla_layout *layout, dense values) {
    int64_t rows, cols;
    OK(dla_layout_local_size(grid, values.rows, values.cols, layout, &rows, &cols));
    int64_t page = sysconf(_SC_PAGESIZE);
    int64_t stride = MAX_DIMENSION * type_size(type);
    mapping *m = case_memory(1, sizeof *m);
    m->bytes = (size_t)((cols + 1) * stride);
    m->start = mmap(NULL, m->bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK_THAT(m->start != MAP_FAILED, "cannot reserve %zu bytes of address space", m->bytes);
    defer(unmap, m);
    for (int64_t j = 0; j < cols; j++)
        CHECK(mprotect(m->start + j * stride / page * page, (size_t)(rows * type_size(type) + 2 * page),
                       PROT_READ | PROT_WRITE) == 0);
    dla_matrix *a;
    OK(dla_matrix_wrap(grid, type, values.rows, values.cols, layout, m->start, MAX_DIMENSION, &a));
    store_values(a, values);
    return keep(a);
}

TEST_ON(everywhere, offsets_past_32_bits, 4) {
    if (blas_reach() < INT64_MAX) {
        dla_matrix *a;
        float unread;
        FAILS(dla_matrix_wrap(dla_world(), DLA_F32, 1, 2LL * world_size(), &(dla_layout){.block_cols = 2},
                              &unread, MAX_DIMENSION, &a),
              DLA_ERR_UNSUPPORTED, "reference BLAS");
        return;
    }
    SWEEP (4)
        take_tour(plan_tour((dla_type)(DLA_F32 + sweep_case % 4), draw(20, 50)),
                  draw_test_layout(lay_far_apart));
}
