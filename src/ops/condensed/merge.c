/* Each rank of the team deflates, by correctly rounded operations and so with the same result. They share the
 * secular equation's roots, and the combiner updates the vectors. */
#include "ops/condensed/merge.h"

#include <stdlib.h>

/* A weight of zero means that the value and its column are final. */
typedef struct old_value {
    double value, weight;
    int64_t column;
} old_value;

/* The values are divided by 2^exponent. */
typedef struct deflation {
    int64_t rotation_count;
    int exponent;
    double tolerance, smallest_weight;
} deflation;

merger dlai_merger_plan(call *c, const division *problem) {
    int64_t n = problem->matrix.n;
    merger m = {.problem = *problem, .equation.squared = problem->bidiagonal};
    m.olds = dlai_call_scratch(c, n, sizeof *m.olds);
    m.rotations = dlai_call_scratch(c, n, sizeof *m.rotations);
    m.outcomes = dlai_call_scratch(c, n, sizeof *m.outcomes);
    m.equation.poles = dlai_call_scratch(c, n, sizeof(double));
    m.equation.weights = dlai_call_scratch(c, n, sizeof(double));
    m.columns = dlai_call_scratch(c, n, sizeof *m.columns);
    m.roots = shared_out_scratch(c, n, sizeof *m.roots);
    m.weights = shared_out_scratch(c, n, sizeof *m.weights);
    m.factors = shared_out_scratch(c, n, sizeof *m.factors);
    m.scratch = dlai_call_scratch(c, n, sizeof *m.scratch);
    m.combiner = dlai_combiner_plan(c, problem->right.type, n, axis_count(problem->right.rows));
    return m;
}

/* All get both halves' values, and the last row of the first half's vectors followed by the first row of the
 * second half's. */
static void share_border(const merger *m, condensed part, view q, int64_t split, double *border) {
    for (int64_t row = split - 1; row <= split; row++) {
        span half = row < split ? (span){0, split} : (span){split, q.cols.length};
        block mine = view_local(view_spans(q, (span){row, row + 1}, half));
        int root = m->team.size > 1 ? axis_owner(q.rows, row) - axis_owner(q.rows, 0) : 0;
        if (mine.rows > 0)
            dlai_block_convert(mine, block_packed(DLA_F64, border + half.start, 1, mine.cols));
        replicate(m->team, root, block_of_doubles(border + half.start, span_length(half)));
        replicate(m->team, root, block_of_doubles(part.d + half.start, min64(half.end, part.n) - half.start));
    }
}

static int ascending_olds(const void *first, const void *second) {
    const old_value *a = first;
    const old_value *b = second;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : (int)(a->column - b->column);
}

/* Gives `kept` the weight of both. */
static rotation concentrate(old_value *kept, old_value *dropped) {
    double larger = fmax(fabs(kept->weight), fabs(dropped->weight));
    double ratio = larger > 0 ? fmin(fabs(kept->weight), fabs(dropped->weight)) / larger : 0;
    double both = larger * sqrt(1 + ratio * ratio);
    rotation g = {(int32_t)kept->column, (int32_t)dropped->column, both > 0 ? kept->weight / both : 1,
                  both > 0 ? dropped->weight / both : 0};
    kept->weight = both;
    dropped->weight = 0;
    return g;
}

static deflation scale_olds(const merger *m, condensed part, double coupling) {
    enum { BELOW_EVERYTHING = -4096 };
    double largest = fabs(coupling);
    for (int64_t j = 0; j < part.n; j++)
        largest = fmax(largest, fabs(part.d[j]));
    deflation plan = {.exponent = largest > 0 ? ilogb(largest) + 1 : BELOW_EVERYTHING};
    plan.tolerance = plan.smallest_weight = 4 * unit_roundoff(m->problem.right.type);
    for (int64_t j = 0; j < part.n; j++)
        m->olds[j] = (old_value){ldexp(part.d[j], -plan.exponent), 0, j};
    return plan;
}

static deflation pose_rank_one(const merger *m, condensed part, int64_t split, const double *border) {
    double coupling = part.e[split - 1];
    deflation plan = scale_olds(m, part, coupling);
    double size = sqrt(ldexp(fabs(coupling), -plan.exponent));
    for (int64_t j = 0; j < part.n; j++)
        m->olds[j].weight = border[j] * (j < split ? size : copysign(size, coupling));
    plan.smallest_weight /= fmax(size * sqrt(2), plan.tolerance);
    return plan;
}

/* The row between the halves gives the first pole, zero. Rotation 0 is for the right vectors alone. */
static deflation pose_full_row(const merger *m, condensed part, int64_t split, const double *border,
                               bool wide) {
    deflation plan = scale_olds(m, part, part.e[split - 1]);
    old_value *middle = &m->olds[split - 1];
    double alpha = middle->value;
    double beta = ldexp(part.e[split - 1], -plan.exponent);
    for (int64_t j = 0; j < part.n; j++)
        m->olds[j].weight = border[j] * (j < split ? alpha : beta);
    if (wide) {
        old_value spare = {0, border[part.n] * beta, part.n};
        /* A negligible pair may be subnormal, and so give no accurate rotation. */
        spare.weight = fabs(spare.weight) > plan.tolerance ? spare.weight : 0;
        m->rotations[plan.rotation_count++] = concentrate(middle, &spare);
    }
    middle->weight = copysign(fmax(fabs(middle->weight), plan.tolerance), middle->weight);
    middle->value = -1; /* sorts first */
    return plan;
}

/* Drops small weights, and of two close values rotates all of the weight into one. */
static void deflate(const merger *m, deflation *plan, int64_t count) {
    qsort(m->olds, (size_t)count, sizeof *m->olds, ascending_olds);
    old_value *previous = NULL;
    for (old_value *next = m->olds + m->problem.bidiagonal; next < m->olds + count; next++) {
        if (fabs(next->weight) <= plan->smallest_weight) {
            next->weight = 0;
            continue;
        }
        if (previous) {
            double gap = next->value - previous->value;
            double squares = next->weight * next->weight + previous->weight * previous->weight;
            if (fabs(gap * next->weight * previous->weight) <= plan->tolerance * squares) {
                rotation g = m->rotations[plan->rotation_count++] = concentrate(next, previous);
                next->value = fmax(previous->value, next->value - g.s * g.s * gap);
                previous->value += g.s * g.s * gap;
            }
        }
        previous = next;
    }
}

static deflation pose_and_deflate(const merger *m, condensed part, view q, int64_t split) {
    share_border(m, part, q, split, m->scratch);
    deflation plan = m->problem.bidiagonal ? pose_full_row(m, part, split, m->scratch, q.cols.length > part.n)
                                           : pose_rank_one(m, part, split, m->scratch);
    deflate(m, &plan, part.n);
    return plan;
}

static void solve_equation(merger *m, int64_t count, double tolerance) {
    secular *s = &m->equation;
    s->count = 0;
    for (const old_value *old = m->olds; old < m->olds + count; old++) {
        if (old->weight == 0)
            continue;
        m->columns[s->count] = (int32_t)old->column;
        s->poles[s->count] = !s->squared ? old->value : s->count == 0 ? 0 : fmax(old->value, tolerance / 2);
        s->weights[s->count++] = old->weight;
    }
    span mine = my_share(m->team, s->count);
    for (int64_t i = mine.start; i < mine.end; i++)
        m->roots[i] = dlai_secular_solve(s, i, m->scratch);
    collect_shares(m->team, m->roots, s->count, sizeof *m->roots);
    for (int64_t i = mine.start; i < mine.end; i++)
        m->weights[i] = dlai_secular_weight(s, m->roots, i, m->scratch);
    collect_shares(m->team, m->weights, s->count, sizeof *m->weights);
}

static int ascending_outcomes(const void *first, const void *second) {
    const outcome *a = first;
    const outcome *b = second;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value) : a->column - b->column;
}

/* Only correctly rounded operations on shared numbers, so all ranks find the same order. */
static void sort_outcomes(const merger *m, condensed part, int exponent) {
    double sign = m->problem.bidiagonal ? -1 : 1;
    int32_t roots = 0;
    for (int64_t j = 0; j < part.n; j++) {
        old_value old = m->olds[j];
        int32_t root = old.weight == 0 ? -1 : roots++;
        double value = root < 0 ? old.value : secular_value(&m->equation, m->roots[root]);
        m->outcomes[j] = (outcome){sign * value, root, (int32_t)old.column};
    }
    qsort(m->outcomes, (size_t)part.n, sizeof *m->outcomes, ascending_outcomes);
    for (int64_t j = 0; j < part.n; j++)
        part.d[j] = ldexp(sign * m->outcomes[j].value, exponent);
}

static void update_vectors(merger *m, const recipe *r, view q) {
    int64_t count = r->equation.count;
    span mine = my_share(m->team, count);
    for (int64_t i = mine.start; i < mine.end; i++) {
        dlai_secular_vector(&r->equation, m->roots[i], 1, m->scratch);
        m->scratch[0] = r->left ? -1 : m->scratch[0];
        m->factors[i] = 1 / dlai_block_nrm2(block_of_doubles(m->scratch, count));
    }
    collect_shares(m->team, m->factors, count, sizeof *m->factors);
    dlai_combine(&m->combiner, r, q);
}

void dlai_merge(merger *m, comm team, span range, int64_t split, span wanted) {
    m->team = team;
    const division *problem = &m->problem;
    condensed part = {span_length(range), problem->matrix.d + range.start, problem->matrix.e + range.start};
    span cols = columns_of_part(problem, range);
    view right = view_spans(problem->right, cols, cols);
    bool wide = cols.end > range.end;
    split -= range.start;

    deflation plan = pose_and_deflate(m, part, right, split);
    solve_equation(m, part.n, plan.tolerance);
    sort_outcomes(m, part, plan.exponent);
    if (wide)
        m->outcomes[part.n] = (outcome){0, -1, (int32_t)part.n};

    recipe r = {split,
                m->rotations,
                plan.rotation_count,
                m->equation,
                m->columns,
                m->roots,
                m->factors,
                false,
                m->outcomes,
                {wanted.start, wanted.end + wide}};
    r.equation.weights = m->weights;
    update_vectors(m, &r, right);
    if (!problem->left.grid)
        return;
    for (int64_t j = 0; j < r.equation.count; j++)
        m->weights[j] *= r.equation.poles[j];
    r.left = true;
    r.rotations += wide;
    r.rotation_count -= wide;
    r.wanted = wanted;
    update_vectors(m, &r, view_spans(problem->left, range, range));
}
