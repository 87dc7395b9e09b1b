/* LAPACK's Schur forms and their reordering, and the early deflation of Braman, Byers and Mathias (SIAM J.
 * Matrix Anal. Appl. 23(4), 2002) that is made of them. */

#include "core/cpu/sweeps.h"
#include "core/cpu/workspace.h"

#define MATRIX(b) column_of(b, 0), (int)max64(1, (b).ld)

/* Eigenvalues as LAPACK gives them. */
typedef struct listing {
    element *alpha, *imaginary, *beta;
} listing;

#if IS_COMPLEX
#define ALPHA(list) (list).alpha
#define AND_REALS(work) , work
#define AND_INTEGER(work)
#define MULTIPLY_BY_Q(...) LAPACK(unmhr, __VA_ARGS__)
#else
#define ALPHA(list) (list).alpha, (list).imaginary
#define AND_REALS(work)
#define AND_INTEGER(work) , work, 1
#define MULTIPLY_BY_Q(...) LAPACK(ormhr, __VA_ARGS__)
#endif

static listing take_listing(block *work, int64_t n) {
    block room = block_take(work, n, 3);
    return (listing){column_of(room, 0), column_of(room, 1), column_of(room, 2)};
}

static int64_t order_at(block a, int64_t row) {
    return IS_COMPLEX || row + 1 == a.rows || ENTRY(a, row + 1, row) == 0 ? 1 : 2;
}

/* Makes B's entry real and not negative, which LAPACK's complex routines do not always leave it. */
static eigenvalue single_value(local_pencil p, int64_t i) {
    if (!is_pencil(p))
        return (eigenvalue){ENTRY(p.a, i, i), 1, .order = 1};
    dla_scalar beta = ENTRY(p.b, i, i);
    double size = cabs(beta);
    if (beta != size) {
        dlai_block_scale(conj(beta) / size, block_part(p.a, i, i, 1, p.a.cols - i));
        dlai_block_scale(conj(beta) / size, block_part(p.b, i, i, 1, p.b.cols - i));
        dlai_block_scale(beta / size, p.q.rows ? column_at(p.q, i) : block_rows(p.b, 0, 0));
        ENTRY(p.b, i, i) = (real)size;
    }
    return (eigenvalue){ENTRY(p.a, i, i), creal(ENTRY(p.b, i, i)), .order = 1};
}

/* A pair's beta gets the size that B's diagonal would have in the complex form. */
static eigenvalue first_of_pair(local_pencil p, listing list, int64_t i) {
    eigenvalue v = {make_scalar(creal(list.alpha[i]), creal(list.imaginary[i])), 1, .order = 2};
    if (is_pencil(p)) {
        v.beta = sqrt(magnitude(ENTRY(p.b, i, i))) * sqrt(magnitude(ENTRY(p.b, i + 1, i + 1)));
        v.alpha *= list.beta[i] != 0 ? v.beta / creal(list.beta[i]) : 1;
    }
    return v;
}

/* The second of a pair is the exact conjugate of the first. */
static void record(local_pencil p, listing list, eigenvalue *values) {
    for (int64_t i = 0; i < p.a.rows; i += values[i].order) {
        values[i] = order_at(p.a, i) == 1 ? single_value(p, i) : first_of_pair(p, list, i);
        if (values[i].order == 2)
            values[i + 1] = (eigenvalue){conj(values[i].alpha), .beta = values[i].beta};
    }
}

bool CPU(gees)(local_pencil p, eigenvalue *values, block work) {
    int n = (int)p.a.rows, sorted, info;
    listing list = take_listing(&work, n);
    real *reals = take_reals(&work, 8 * p.a.rows);
    char left = p.q.rows ? 'V' : 'N', right = p.z.rows ? 'V' : 'N';
    count_flops(p.a.type, (is_pencil(p) ? 2.5 : 1) * (p.z.rows ? 25 : 12) * pow(n, 3));
    if (is_pencil(p))
        info = LAPACK(gges3, left, right, 'N', NULL, n, MATRIX(p.a), MATRIX(p.b), &sorted, ALPHA(list),
                      list.beta, MATRIX(p.q), MATRIX(p.z), column_of(work, 0),
                      length_of_work(work, p.a) AND_REALS(reals), NULL);
    else
        info = LAPACK(gees, right, 'N', NULL, n, MATRIX(p.a), &sorted, ALPHA(list), MATRIX(p.z),
                      column_of(work, 0), length_of_work(work, p.a) AND_REALS(reals), NULL);
    (void)reals;
    for (int j = 0; j < p.b.cols; j++) /* gges3 leaves rounding errors there if B is nearly singular */
        dlai_block_fill(block_part(p.b, j + 1, j, n - j - 1, 1), 0);
    record(p, list, values);
    return info == 0;
}

/* Completes what the double shifts have begun, and standardizes the diagonal blocks. */
static bool finish_schur_form(local_pencil p, int first, block work) {
    int n = (int)p.a.rows;
    listing list = take_listing(&work, n);
    real *reals = take_reals(&work, n);
    (void)reals;
    if (is_pencil(p))
        return LAPACK(hgeqz, 'S', 'V', 'V', n, first + 1, n, MATRIX(p.a), MATRIX(p.b), ALPHA(list), list.beta,
                      MATRIX(p.q), MATRIX(p.z), column_of(work, 0),
                      length_of_work(work, p.a) AND_REALS(reals)) == 0;
    /* A block at a time, since on a large matrix each would get a deflation window of its own. */
    for (int start = first, end; start < n; start = end) {
        for (end = start + 1; end < n && ENTRY(p.a, end, end - 1) != 0;)
            end++;
        block t = block_part(p.a, start, start, end - start, end - start), rest = work;
        if (t.rows == 1)
            continue;
        block u = block_take(&rest, t.rows, t.rows), room = block_take(&rest, n, t.rows);
        if (LAPACK(hseqr, 'S', 'I', end - start, 1, end - start, MATRIX(t), ALPHA(list), MATRIX(u),
                   column_of(rest, 0), length_of_work(rest, t)) != 0)
            return false;
        block targets[] = {block_part(p.a, 0, start, start, t.rows), block_cols(p.z, start, end),
                           block_transpose(block_part(p.a, start, end, t.rows, n - end))};
        for (int i = 0; i < 3; i++) {
            block old = block_rows(room, 0, targets[i].rows);
            block_copy(targets[i], old);
            dlai_block_gemm(1, old, i < 2 ? u : block_conjugate(u), 0, targets[i]);
        }
    }
    return true;
}

/* Moves the diagonal block at `from` down, until it ends where the block at `to` does now. */
static bool move_down(local_pencil p, int from, int to, block work) {
    int n = (int)p.a.rows;
    from++;
    to++;
#if IS_COMPLEX
    (void)work;
    return (is_pencil(p)
                ? LAPACK(tgexc, 1, 1, n, MATRIX(p.a), MATRIX(p.b), MATRIX(p.q), MATRIX(p.z), from, to)
                : LAPACK(trexc, 'V', n, MATRIX(p.a), MATRIX(p.z), from, to)) == 0;
#else
    return (is_pencil(p)
                ? LAPACK(tgexc, 1, 1, n, MATRIX(p.a), MATRIX(p.b), MATRIX(p.q), MATRIX(p.z), &from, &to,
                         column_of(work, 0), length_of_work(work, p.a))
                : LAPACK(trexc, 'V', n, MATRIX(p.a), MATRIX(p.z), &from, &to, column_of(work, 0))) == 0;
#endif
}

/* Of the diagonal block that ends before `end`. */
static int order_before(block a, int end) {
    return end > 1 && order_at(a, end - 2) == 2 ? 2 : 1;
}

/* LAPACK's swaps would make an infinite eigenvalue finite, and fail beside a defective one. */
static bool sort_pencil(local_pencil p, int32_t *selected, block work) {
    bool is_standard = true;
    for (int row = 0, end; row < p.a.rows; row = end) {
        end = row + (int)order_at(p.a, row);
        if (row == 0 || !selected[row] || selected[row - 1])
            continue;
        int top = row - order_before(p.a, row);
        bool rises = end == row + 1 && ENTRY(p.b, row, row) == 0,
             sinks = row == top + 1 && ENTRY(p.b, top, top) == 0;
        if (rises || sinks)
            CPU(swap_infinite)(p, top, end - 1, rises);
        else if (!move_down(p, top, end - 1, work))
            return false;
        is_standard = is_standard && !((rises || sinks) && end - top > 2);
        for (int i = top; i < end; i++)
            selected[i] = i < top + end - row;
        end = top;
    }
    return is_standard || finish_schur_form(p, 0, work);
}

bool CPU(reorder)(local_pencil p, eigenvalue *values, block work) {
    int n = (int)p.a.rows, count, info, integer;
    listing list = take_listing(&work, n);
    int32_t *selected = take_integers(&work, n);
    real unused[4];
    for (int i = 0; i < n; i++)
        selected[i] = values[i].selected;
    if (is_pencil(p) && !sort_pencil(p, selected, work))
        return false;
    if (is_pencil(p))
        info = LAPACK(tgsen, 0, 1, 1, selected, n, MATRIX(p.a), MATRIX(p.b), ALPHA(list), list.beta,
                      MATRIX(p.q), MATRIX(p.z), &count, unused, unused + 1, unused + 2, column_of(work, 0),
                      length_of_work(work, p.a), &integer, 1);
    else
        info = LAPACK(trsen, 'N', 'V', selected, n, MATRIX(p.a), MATRIX(p.z), ALPHA(list), &count, unused,
                      unused + 1, column_of(work, 0), length_of_work(work, p.a) AND_INTEGER(&integer));
    record(p, list, values);
    count = 0;
    for (int i = 0; i < n; i++)
        count += selected[i];
    for (int i = 0; i < n; i++)
        values[i].selected = i < count;
    return info == 0;
}

/* Whether the spike is negligible beside the diagonal block that ends before `end`. */
static bool has_converged(local_pencil p, double spike, int end) {
    int start = end - order_before(p.a, end);
    double size = scalar_size(ENTRY(p.a, end - 1, end - 1)), ulp = 2 * unit_roundoff(p.a.type);
    if (start + 2 == end)
        size +=
            sqrt(scalar_size(ENTRY(p.a, start + 1, start))) * sqrt(scalar_size(ENTRY(p.a, start, start + 1)));
    return spike * fmax(scalar_size(ENTRY(p.q, 1, start)), scalar_size(ENTRY(p.q, 1, end - 1))) <=
           fmax(type_smallest(p.a.type) / ulp, ulp * (size > 0 ? size : spike));
}

/* Tries the eigenvalues from the bottom up, each moved below those that have failed. The iteration has found
 * the likeliest first, so a run of failures ends the search. Returns where the converged ones begin. */
static int find_converged(local_pencil p, double spike, block work) {
    enum { FAILURES = 8 };
    int end = (int)p.a.rows;
    for (int untried = end, failures = 0; untried > 1 && failures < FAILURES;) {
        int start = untried - order_before(p.a, untried);
        if (untried < end && !move_down(p, start, end - 1, work))
            break;
        untried = start;
        failures++;
        while (end > untried && has_converged(p, spike, end)) {
            end -= order_before(p.a, end);
            failures = 0;
        }
    }
    return end;
}

/* The spike is in the first column, down to row `end`. */
static void restore_hessenberg(local_pencil p, int end, block work) {
    int n = (int)p.a.rows;
    if (is_pencil(p)) {
        LAPACK(gghrd, 'V', 'V', n, 1, end, MATRIX(p.a), MATRIX(p.b), MATRIX(p.q), MATRIX(p.z));
        return;
    }
    element *tau = column_of(block_take(&work, n, 1), 0);
    LAPACK(gehrd, n, 1, end, MATRIX(p.a), tau, column_of(work, 0), length_of_work(work, p.a));
    MULTIPLY_BY_Q('R', 'N', n, n, 1, end, MATRIX(p.a), tau, MATRIX(p.z), column_of(work, 0),
                  length_of_work(work, p.a));
    for (int j = 0; j + 2 < end; j++)
        dlai_block_fill(block_part(p.a, j + 2, j, end - j - 2, 1), 0);
}

int64_t CPU(deflate)(local_pencil p, bool spiked, double negligible, eigenvalue *values, block work) {
    int n = (int)p.a.rows;
    element spike = spiked ? ENTRY(p.a, 1, 0) : 0;
    if (spiked)
        ENTRY(p.a, 1, 0) = 0;
    for (int i = spiked; i < n && is_pencil(p); i++)
        if (scalar_size(ENTRY(p.b, i, i)) <= negligible)
            ENTRY(p.b, i, i) = 0;
    CPU(double_shift)(p, spiked, negligible);
    if (!finish_schur_form(p, spiked, work))
        return -1;
    int end = spiked ? find_converged(p, scalar_size(spike), work) : 0;
    for (int i = 0; i < n; i++)
        values[i].selected = false;
    CPU(reorder)(p, values, work); /* which only lists them, and makes B's diagonal positive */
    for (int i = 1; i < end; i++)
        ENTRY(p.a, i, 0) = spike * ENTRY(p.z, 0, 0) * conjugate(ENTRY(p.q, 1, i));
    if (end > 2)
        restore_hessenberg(p, end, work);
    return n - end;
}
