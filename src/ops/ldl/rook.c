/* Bounded Bunch-Kaufman pivoting. The search moves from a column to the column of its largest entry, until it
 * meets a pivot that keeps L within 1 / (1 - ALPHA). LAPACK accepts a pair only if the entry that joins it is
 * the largest of both columns. Testing the bound itself gives the same guarantees from far fewer columns. */
#include "ops/ldl/ldl.h"

static const double ALPHA = 0.6403882032022076; /* (1 + sqrt(17)) / 8 minimizes the bound on growth */

typedef struct examined {
    int64_t index;
    dla_scalar diagonal;
    candidate largest; /* off the diagonal */
    dla_scalar value;  /* that entry */
} examined;

static examined examine(elimination *e, int64_t index, int64_t ahead) {
    block column = dlai_elimination_column(e, index, ahead);
    const election *among = &e->diagonal.election;
    candidate mine = {.index = -1, .has_note = diagonal_layout_holds(&e->diagonal, index)};
    if (mine.has_note) {
        block diagonal = block_part(column, dlai_diagonal_layout_row(&e->diagonal, index), 0, 1, 1);
        block_copy(diagonal, among->note);
        dlai_block_fill(diagonal, 0);
    }
    if (column.rows > 0) {
        int64_t row = dlai_block_iamax(column);
        block_copy(block_rows(column, row, row + 1), among->entries);
        double size = scalar_size(dlai_block_get(column, row, 0));
        mine.index = diagonal_layout_index(&e->diagonal, row);
        mine.size = isnan(size) ? INFINITY : size;
    }
    candidate winner = dlai_diagonal_layout_elect(&e->diagonal, mine);
    dla_scalar diagonal = dlai_block_get(among->note, 0, 0);
    return (examined){index, e->diagonal.hermitian ? creal(diagonal) : diagonal, winner,
                      dlai_block_get(among->entries, 0, 0)};
}

/* The two tests use only correctly rounded operations on shared numbers, so all hosts decide alike. The
 * first accepts NaN, which ends the search. */
static bool stands_alone(examined x) {
    return !(scalar_size(x.diagonal) < ALPHA * x.largest.size);
}

/* LAPACK's rule, or else the two things that it ensures: the pair is far from singular, and L is bounded. */
static bool pair_is_stable(examined x, examined y) {
    if (!stands_alone(y) && !(y.largest.size > x.largest.size))
        return true;
    double first = scalar_size(x.diagonal) / x.largest.size;
    double second = scalar_size(y.diagonal) / x.largest.size;
    double reach = fmax(1, y.largest.size / x.largest.size);
    return first * second <= ALPHA * ALPHA &&
           (1 - ALPHA) * fmax(second + reach, 1 + first * reach) <= 1 - first * second;
}

/* L = W D^-1, for the pivot's columns. */
static void form_multipliers(elimination *e, pivot_block d) {
    block w = block_cols(e->w, e->done, e->done + d.order);
    block dividend = w;
    pivot_inverse inverse = dlai_pivot_invert(w.type, d);
    if (inverse.divisor != 1) {
        dividend = block_cols(e->fetched, 0, d.order);
        block_copy(w, dividend);
        dlai_block_divide(dividend, inverse.divisor);
    }
    block factor = block_rows(e->row, 0, d.order);
    for (int j = 0; j < d.order; j++) {
        for (int i = 0; i < d.order; i++)
            dlai_block_set(factor, i, 0, inverse.entries[i][j]);
        dlai_block_gemm(1, dividend, factor, 0, column_at(e->l, e->done + j));
    }
    if (e->diagonal.hermitian)
        conjugate_in_place(w);
}

static void take_pair(elimination *e, dla_factors *f, examined x, examined y) {
    form_multipliers(e, dlai_pivot_pair(x.diagonal, x.value, y.diagonal, e->diagonal.hermitian));
    dlai_elimination_set(e, column_at(e->l, e->done), y.index, 0);
    int64_t first = dlai_elimination_accept(e, x.index, x.diagonal);
    int64_t second = dlai_elimination_accept(e, y.index, y.diagonal);
    f->pivots[first] = ~f->pivots[first];
    f->pivots[second] = ~f->pivots[second];
    dlai_block_set(f->scalars, first, 0, x.value);
}

static void take_single(elimination *e, examined x) {
    form_multipliers(e, (pivot_block){1, {{x.diagonal}}});
    dlai_elimination_accept(e, x.index, x.diagonal);
}

static examined examine_next(elimination *e) {
    return examine(e, e->order[elimination_position(e, e->start + e->done)], 0);
}

static examined move_on(elimination *e, examined ahead) {
    block_copy(block_cols(e->w, e->done + 1, e->done + 2), column_at(e->w, e->done));
    return ahead;
}

bool dlai_rook_rule(elimination *e, void *context) {
    examined x = examine_next(e);
    while (!stands_alone(x)) {
        examined y = examine(e, x.largest.index, 1);
        if (pair_is_stable(x, y)) {
            take_pair(e, context, x, y);
            return true;
        }
        x = move_on(e, y);
    }
    take_single(e, x);
    return true;
}

bool dlai_bunch_kaufman_rule(elimination *e, void *context) {
    examined x = examine_next(e);
    examined y = stands_alone(x) ? x : examine(e, x.largest.index, 1);
    double bound = ALPHA * x.largest.size * (x.largest.size / y.largest.size);
    if (stands_alone(x) || (x.diagonal != 0 && scalar_size(x.diagonal) >= bound))
        take_single(e, x);
    else if (stands_alone(y))
        take_single(e, move_on(e, y));
    else
        take_pair(e, context, x, y);
    return true;
}
