/* A ScaLAPACK array as a matrix. */
#include "dist/handles/matrix.h"

#include <dla/mpi.h>
#include <string.h>

enum { KIND, CONTEXT, ROWS, COLS, BLOCK_ROWS, BLOCK_COLS, FIRST_ROW, FIRST_COL, LD, ENTRIES };
enum { DENSE = 1 };

/* The program's own BLACS, if it has one. */
extern void blacs_gridinfo_(const int *context, int *rows, int *cols, int *row, int *col)
    __attribute__((weak));

/* A descriptor that was written by hand may name a context that no rank is in, which then says nothing. */
static void check_context(call *c, const dla_grid *grid, int context) {
    int rows = -1, cols = -1, row = -1, col = -1;
    if (blacs_gridinfo_ && dla_grid_row(grid) >= 0)
        blacs_gridinfo_(&context, &rows, &cols, &row, &col);
    if (!holds_on_any_rank(c->comm, row >= 0) || dla_grid_row(grid) < 0)
        return;
    if (row < 0)
        REFUSE(c, "this process is in the grid, but not in the descriptor's context");
    else if (rows != dla_grid_rows(grid) || cols != dla_grid_cols(grid))
        REFUSE(c, "the grid is %d x %d, but the descriptor's context is %d x %d", dla_grid_rows(grid),
               dla_grid_cols(grid), rows, cols);
    else if (row != dla_grid_row(grid) || col != dla_grid_col(grid))
        REFUSE(c,
               "this process is at (%d, %d) in the grid, but at (%d, %d) in the descriptor's context; "
               "dla_grid_from_map() places the ranks in any order",
               dla_grid_row(grid), dla_grid_col(grid), row, col);
}

dla_status dla_matrix_wrap_scalapack(dla_grid *grid, dla_type type, const int *descriptor, void *data,
                                     dla_matrix **a) {
    call c;
    if (dlai_call_begin(&c, __func__, grid) && dla_grid_row(grid) >= 0 &&
        dlai_check_pointer(&c, "descriptor", descriptor)) {
        if (descriptor[KIND] != DENSE)
            REFUSE(&c, "the descriptor's type is %d; a dense matrix has %d", descriptor[KIND], DENSE);
        if (descriptor[BLOCK_ROWS] < 1 || descriptor[BLOCK_COLS] < 1)
            REFUSE(&c, "the descriptor's blocks are %d x %d", descriptor[BLOCK_ROWS], descriptor[BLOCK_COLS]);
    }
    if (!dlai_call_agree(&c))
        return dlai_matrix_deliver(&c, NULL, a);
    /* ScaLAPACK leaves the descriptor undefined on ranks beyond the grid. */
    int d[ENTRIES] = {0};
    if (dla_grid_row(grid) >= 0)
        memcpy(d, descriptor, sizeof d);
    check_context(&c, grid, d[CONTEXT]);
    if (!dlai_call_agree(&c))
        return dlai_matrix_deliver(&c, NULL, a);
    int first[ENTRIES];
    memcpy(first, d, sizeof d);
    dlai_comm_broadcast(c.comm, grid_rank_at(grid, 0, 0), first, sizeof first);
    const int *used = dla_grid_row(grid) >= 0 ? d : first;
    dla_layout layout = {used[BLOCK_ROWS], used[BLOCK_COLS], used[FIRST_ROW], used[FIRST_COL],
                         .memory = DLA_MEMORY_HOST};
    return dlai_matrix_wrap(&c, grid, type, used[ROWS], used[COLS], &layout, data, used[LD], a);
}
