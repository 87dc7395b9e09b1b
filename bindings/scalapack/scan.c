#include "scan.h"

#include "arguments.h"
#include <float.h>
#include <math.h>

static bool are_bounded(const void *reals, int64_t count, dla_type type, double bound) {
    double beyond = 0;
    float single_beyond = 0, single_bound = (float)fmin(bound, FLT_MAX);
    for (int64_t i = 0; type == DLA_F64 && i < count; i++)
        beyond = fabs(((const double *)reals)[i]) <= bound ? beyond : 1;
    for (int64_t i = 0; type == DLA_F32 && i < count; i++)
        single_beyond = fabsf(((const float *)reals)[i]) <= single_bound ? single_beyond : 1;
    return beyond == 0 && single_beyond == 0;
}

/* Of column j, the rows from `from[0] + from[1] * j` up to `to[0] + to[1] * j` count. */
static bool scan(const operand *a, const int from[2], const int to[2], double bound) {
    dla_local held;
    dla_matrix_local(a->matrix, &held);
    dla_type type = dla_matrix_type(a->matrix);
    axis rows = a->axes[ROWS];
    int64_t skipped = held_before(rows, rows.start), size = dla_type_size(type);
    bool bounded = true;
    for (int64_t j = 0; j < held.cols && held.rows > 0 && bounded; j++) {
        int col = (int)dla_matrix_global_col(a->matrix, j);
        int64_t start = held_before(rows, rows.start + from[0] + from[1] * col) - skipped;
        int64_t end = held_before(rows, rows.start + to[0] + to[1] * col) - skipped;
        bounded = are_bounded((const char *)held.data + (start + j * held.ld) * size,
                              (end - start) * (is_complex(type) ? 2 : 1), real_type(type), bound);
    }
    return holds_everywhere(a->context, bounded);
}

bool is_bounded(const operand *a, int rows, double bound) {
    return scan(a, (int[]){0, 0}, (int[]){rows, 0}, bound);
}

bool has_room_to_grow(const operand *a) {
    bool single = real_type(dla_matrix_type(a->matrix)) == DLA_F32;
    return is_bounded(a, a->axes[ROWS].count, single ? FLT_MAX * 0x1p-48 : DBL_MAX * 0x1p-106);
}

bool is_finite(const operand *a) {
    return is_bounded(a, a->axes[ROWS].count, DBL_MAX);
}

bool is_finite_triangle(const operand *a, dla_triangle part, dla_diagonal diagonal) {
    int unit = diagonal == DLA_UNIT;
    return part == DLA_LOWER ? scan(a, (int[]){unit, 1}, (int[]){a->axes[ROWS].count, 0}, DBL_MAX)
                             : scan(a, (int[]){0, 0}, (int[]){1 - unit, 1}, DBL_MAX);
}
