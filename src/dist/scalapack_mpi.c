/* A ScaLAPACK array as a matrix. */
#include "dist/matrix.h"

#include <dla/mpi.h>
#include <string.h>

enum { KIND, CONTEXT, ROWS, COLS, BLOCK_ROWS, BLOCK_COLS, FIRST_ROW, FIRST_COL, LD, ENTRIES };
enum { DENSE = 1 };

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
    int first[ENTRIES];
    memcpy(first, d, sizeof d);
    dlai_comm_broadcast(c.comm, grid_rank_at(grid, 0, 0), first, sizeof first);
    const int *used = dla_grid_row(grid) >= 0 ? d : first;
    dla_layout layout = {used[BLOCK_ROWS], used[BLOCK_COLS], used[FIRST_ROW], used[FIRST_COL], {0}};
    return dlai_matrix_wrap(&c, grid, type, used[ROWS], used[COLS], &layout, data, used[LD], a);
}
