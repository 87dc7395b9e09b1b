/* Eigenvectors go in batches, which keeps their memory small and leaves out most zeros of the triangle. Each
 * rank has whole rows of a batch, as it has of Z. */
#include "ops/schur/vectors.h"

#include "dist/move/messages.h"
#include "dist/move/transfer.h"

#include "ops/schur/substitution.h"
#include "ops/shared/weights.h"

/* Sums over a vector's rows. The last two are y^H A x and y^H B x. */
enum { SQUARES, RESIDUALS = SQUARES + 2, PRODUCTS = RESIDUALS + 2, SUMS = PRODUCTS + 2 };

typedef struct batch {
    const schur_form *f;
    const vector_request *r;
    const eigenvalue *values;
    span chosen;
    int64_t count;    /* of diagonal blocks: a real matrix's pair has one vector */
    int32_t *blocks;  /* their rows */
    int32_t *sources; /* for each that is chosen, its block's number */
    view vectors[2];
    block sums;
    double *numbers;
} batch;

static view slab_scratch(const batch *k, dla_type type, int64_t cols) {
    view z = k->f->z;
    z.type = type;
    return view_scratch(k->f->c, z, z.rows, grid_axis(z.grid, OVER_COLS, cols, z.cols.block, 0));
}

static view complex_scratch(const batch *k) {
    return slab_scratch(k, type_is_single(k->f->a.type) ? DLA_C64 : DLA_C128, span_length(k->chosen));
}

static block vector_at(view packed, int64_t i) {
    int64_t width = columns_per_vector(packed.type);
    return block_cols(view_local(packed), i * width, (i + 1) * width);
}

/* From one vector for each block to a complex one for each eigenvalue. */
static void unpack(const batch *k, view packed, view vectors) {
    for (int64_t j = 0; j < axis_count(vectors.cols); j++) {
        block from = vector_at(packed, k->sources[j]), to = column_at(view_local(vectors), j);
        if (from.cols == 1) {
            block_copy(from, to);
            continue;
        }
        bool second = k->values[k->r->chosen[k->chosen.start + j]].order == 0;
        block_copy(column_at(from, 0), column_parts(to, false));
        dlai_block_add(second ? -1 : 1, column_at(from, 1), 0, column_parts(to, true));
    }
}

/* Undoes the balancing, and makes each vector so small that no product with a matrix can overflow. */
static void unbalance(const batch *k, int side, view packed) {
    if (k->f->is_scaled)
        dlai_weigh(packed, (weighting){k->f->scales[side], NULL}, false, packed);
    for (int64_t i = 0; i < k->count; i++)
        k->numbers[i] = packed.cols.me < 0 ? 0 : dlai_block_largest_part(vector_at(packed, i));
    max_across(k->f->c->comm, block_of_doubles(k->numbers, k->count));
    for (int64_t i = 0; i < k->count && packed.cols.me >= 0; i++)
        dlai_block_scale(scale_for(8 * (double)k->f->n * k->numbers[i]), vector_at(packed, i));
}

/* Of A x or of B x in a residual that is relative to the matrices' norms. */
static dla_scalar coefficient(const batch *k, int side, bool of_b, int64_t j) {
    const schur_form *f = k->f;
    eigenvalue v = k->values[k->r->chosen[k->chosen.start + j]];
    long double ratio = ldexpl(1, f->exponents[0] - f->exponents[1]);
    long double size =
        v.beta * f->given_norms[0] + cabs(v.alpha) * ratio * (has_b(f) ? f->given_norms[1] : 1);
    if (size == 0)
        return 0;
    return (dla_scalar)(of_b ? -(side == LEFT_VECTORS ? conj(v.alpha) : v.alpha) * ratio / size
                             : v.beta / size);
}

/* A step that finds this process's share of the residuals and the products. */
static void examine(const batch *k, int side, view packed) {
    const schur_form *f = k->f;
    RELEASE_ON_RETURN(f->c);
    bool multiplies = k->r->flawed || has_b(f), for_conditions = side == RIGHT_VECTORS && k->r->conditions;
    view residuals = k->r->flawed ? complex_scratch(k) : (view){0};
    view images = multiplies ? complex_scratch(k) : (view){0};
    view packed_images = multiplies ? slab_scratch(k, packed.type, packed.cols.length) : (view){0};
    for (int of_b = !multiplies; of_b < 2; of_b++) {
        bool is_identity = of_b && !has_b(f);
        view m = view_op(side == LEFT_VECTORS ? DLA_CONJ_TRANS : DLA_NO_TRANS, of_b ? k->r->b : k->r->a);
        if (!is_identity)
            dlai_multiply_batch(f, m, packed, packed_images);
        if (!is_identity && call_runs(f->c))
            unpack(k, packed_images, images);
        block mine = view_local(is_identity ? k->vectors[side] : images);
        for (int64_t j = 0; j < mine.cols && call_runs(f->c); j++) {
            if (k->r->flawed)
                dlai_block_add(coefficient(k, side, of_b, j), column_at(mine, j), of_b,
                               column_at(view_local(residuals), j));
            if (k->r->flawed && of_b)
                dlai_block_set(k->sums, RESIDUALS + side, j,
                               dlai_block_sum_squares(column_at(view_local(residuals), j), 1));
            if (for_conditions && (of_b || has_b(f)))
                dlai_block_set(
                    k->sums, PRODUCTS + of_b, j,
                    dlai_block_dot(block_conjugate(column_at(view_local(k->vectors[LEFT_VECTORS]), j)),
                                   column_at(mine, j)));
        }
    }
}

/* A step. */
static void find_side(const batch *k, int side) {
    call *c = k->f->c;
    RELEASE_ON_RETURN(c);
    view packed = slab_scratch(k, k->f->a.type, k->count * columns_per_vector(k->f->a.type));
    if (k->r->values)
        dlai_nearest_vectors(k->f, side == LEFT_VECTORS, k->values, k->count, k->blocks, packed);
    else
        dlai_schur_vectors(k->f, side == LEFT_VECTORS, k->count, k->blocks, packed);
    if (call_runs(c)) {
        unbalance(k, side, packed);
        unpack(k, packed, k->vectors[side]);
        block mine = view_local(k->vectors[side]);
        for (int64_t j = 0; j < mine.cols; j++)
            dlai_block_set(k->sums, SQUARES + side, j, pow(dlai_block_nrm2(column_at(mine, j)), 2));
    }
    if (k->r->flawed || (side == RIGHT_VECTORS && k->r->conditions))
        examine(k, side, packed);
}

static double root_of_sum(const batch *k, int which, int64_t j) {
    return sqrt(creal(dlai_block_get(k->sums, which, j)));
}

/* Gives each vector the norm 1, and makes its first largest entry real and positive. */
static void normalize(const batch *k, int side) {
    view v = k->vectors[side];
    block mine = view_local(v);
    int64_t count = v.cols.length;
    double *sizes = k->numbers, *largest = sizes + count, *rows = largest + count, *first = rows + count;
    dla_scalar *pivots = (dla_scalar *)(first + count);
    for (int64_t j = 0; j < count; j++) {
        int64_t i = mine.rows > 0 ? dlai_block_find_largest_magnitude(column_at(mine, j)) : -1;
        pivots[j] = i < 0 ? 0 : dlai_block_get(mine, i, j);
        sizes[j] = largest[j] = cabs(pivots[j]);
        rows[j] = i < 0 ? INFINITY : (double)axis_global(v.rows, i);
    }
    max_across(k->f->c->comm, block_of_doubles(largest, count));
    for (int64_t j = 0; j < count; j++)
        first[j] = sizes[j] == largest[j] ? rows[j] : INFINITY;
    min_across(k->f->c->comm, block_of_doubles(first, count));
    for (int64_t j = 0; j < count; j++)
        pivots[j] = rows[j] == first[j] ? pivots[j] : 0;
    sum_across(k->f->c->comm, block_packed(DLA_C128, pivots, count, 1));
    for (int64_t j = 0; j < count && mine.rows > 0; j++) {
        dlai_block_scale(conj(pivots[j]) / largest[j] / root_of_sum(k, SQUARES + side, j),
                         column_at(mine, j));
        if (rows[j] == first[j])
            dlai_block_make_real(block_part(mine, axis_local(v.rows, (int64_t)rows[j]), j, 1, 1));
    }
}

static bool is_wanted(const batch *k, int64_t j) {
    return !k->r->wanted || k->r->wanted[k->chosen.start + j];
}

/* The next run of the batch's vectors that are wanted. */
static span next_wanted(const batch *k, int64_t start) {
    span run = {start, start};
    for (; run.end < span_length(k->chosen) && (is_wanted(k, run.end) || run.start == run.end); run.end++)
        run.start += !is_wanted(k, run.end);
    return run;
}

/* Sets the condition numbers and the flaws. Inverse iteration has the errors of two forms. */
static void conclude(const batch *k) {
    sum_across(k->f->c->comm, k->sums);
    double limit = (k->r->values ? 2 : 1) * (16 + sqrt((double)k->f->n)) * unit_roundoff(k->f->a.type);
    for (int64_t j = 0; j < k->sums.cols; j++) {
        if (!is_wanted(k, j))
            continue;
        for (int side = 0; side < 2 && k->r->flawed; side++)
            k->r->flawed[k->chosen.start + j] |=
                !(root_of_sum(k, RESIDUALS + side, j) <= limit * root_of_sum(k, SQUARES + side, j));
        if (k->r->conditions)
            k->r->conditions[k->chosen.start + j] = root_of_sum(k, SQUARES, j) *
                                                    root_of_sum(k, SQUARES + 1, j) /
                                                    hypot(cabs(dlai_block_get(k->sums, PRODUCTS, j)),
                                                          cabs(dlai_block_get(k->sums, PRODUCTS + 1, j)));
    }
}

/* A step. */
static void find_batch(batch *k) {
    call *c = k->f->c;
    RELEASE_ON_RETURN(c);
    k->count = 0;
    for (int64_t j = 0; j < span_length(k->chosen); j++) {
        int32_t row = k->r->chosen[k->chosen.start + j];
        row -= k->values[row].order == 0;
        if (j == 0 || row != k->blocks[k->count - 1])
            k->blocks[k->count++] = row;
        k->sources[j] = (int32_t)k->count - 1;
    }
    k->sums = block_packed(DLA_C128, dlai_call_zeros(c, SUMS * span_length(k->chosen), sizeof(dla_scalar)),
                           SUMS, span_length(k->chosen));
    k->numbers = dlai_call_scratch(c, 6 * span_length(k->chosen), sizeof *k->numbers);
    for (int side = 0; side < 2; side++) {
        if (k->r->outputs[side].grid || k->r->conditions) {
            k->vectors[side] = complex_scratch(k);
            find_side(k, side);
        }
    }
    if (call_runs(c))
        conclude(k);
    for (int side = 0; side < 2; side++) {
        if (!k->r->outputs[side].grid)
            continue;
        if (call_runs(c))
            normalize(k, side);
        view output = view_cols(k->r->outputs[side], k->chosen.start, k->chosen.end);
        for (span run = next_wanted(k, 0); run.start < run.end; run = next_wanted(k, run.end))
            view_copy(c, view_cols(k->vectors[side], run.start, run.end),
                      view_cols(output, run.start, run.end));
    }
}

bool dlai_eigenvectors(const schur_form *f, const vector_request *r) {
    int64_t most = max64(2 * dlai_tuning.schur_block, f->n / (r->flawed || r->conditions ? 32 : 16));
    batch k = {f, r, r->values ? r->values : f->values, .blocks = r->lists, .sources = r->lists + r->count};
    for (; k.chosen.end < r->count;) {
        k.chosen = (span){k.chosen.end, min64(r->count, k.chosen.end + most)};
        if (k.chosen.end < r->count && k.values[r->chosen[k.chosen.end]].order == 0)
            k.chosen.end++;
        if (!call_proceeds(f->c, (double)k.chosen.start / (double)r->count))
            return false;
        if (span_length(next_wanted(&k, 0)) > 0)
            find_batch(&k);
    }
    return true;
}
