/* Inverse scaling and squaring on the Schur form, as in Al-Mohy and Higham (SIAM J. Sci. Comput. 34(4),
 * 2012): log T = 2^s log(I + R) for R = T^(1 / 2^s) - I, and
 *
 *     log(I + R) = the integral of (I + x R)^-1 R over 0 <= x <= 1,
 *
 * whose Gauss-Legendre sum is a Padé approximant. The diagonal blocks come from the eigenvalues. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/functions/root.h"
#include "ops/shared/diagonal.h"

/* The rule on [-1, 1], and the size of R up to which its error is below the rounding of a double. */
enum { POINTS = 7 };
static const double NODES[] = {0, 0.4058451513773972, 0.7415311855993945, 0.9491079123427585};
static const double WEIGHTS[] = {0.4179591836734694, 0.3818300505051189, 0.2797053914892766,
                                 0.1294849661688697};
static const double REACH = 0.264;

typedef struct logarithm {
    function_form t;
    view denominator, term, sum;
    dla_factors *divider;
    int shift;  /* the form is divided by 2^shift, which puts its eigenvalues around 1 */
    int common; /* the logarithm of 2^common is added last, clear of Z's rounding errors */
    int roots;
} logarithm;

static bool check_invertible(logarithm *l) {
    const schur_form *f = &l->t.f;
    double least = INFINITY, largest = 0;
    for (int64_t i = 0; i < f->n; i++) {
        least = fmin(least, scalar_size(f->values[i].alpha));
        largest = fmax(largest, scalar_size(f->values[i].alpha));
    }
    if (least <= f->noise)
        return dlai_fail(&f->c->failure, DLA_ERR_SINGULAR,
                         "a has no logarithm: it is singular to working precision");
    if (f->n > 0) {
        l->shift = (ilogb(least) + ilogb(largest) + 1) / 2;
        l->common =
            (int)max64(ilogb(least) + f->exponents[0], min64(0, ilogb(largest) + 1 + f->exponents[0]));
    }
    return true;
}

/* Of eigenvalue i times 2^exponent. */
static long double _Complex log_of(const logarithm *l, int64_t i, int exponent) {
    return clogl(l->t.f.values[i].alpha * ldexpl(1, exponent));
}

/* Sets the images to the eigenvalues of the latest root, less 1 if asked. Returns the largest distance
 * from 1.
 */
static double set_images(const logarithm *l, bool less_one) {
    double largest = 0;
    for (int64_t i = 0; i < l->t.f.n; i++) {
        long double _Complex z = log_of(l, i, -l->shift) * ldexpl(1, -l->roots);
        dla_scalar difference = (dla_scalar)(2 * cexpl(z / 2) * csinhl(z / 2));
        l->t.images[i] = less_one ? difference : (dla_scalar)cexpl(z);
        largest = fmax(largest, cabs(difference));
    }
    return largest_of_all(l->t.f.c->comm, largest);
}

/* A step that leaves R in `sum`. Far from normal, its powers are much smaller than those of its norm. */
static bool is_near_identity(const logarithm *l) {
    call *c = l->t.f.c;
    if (call_runs(c) && set_images(l, true) > REACH)
        return false;
    view_copy(c, l->t.f.a, l->sum);
    if (call_runs(c))
        dlai_write_blocks(&l->t, l->t.f.n, l->sum);
    if (dlai_norm(c, DLA_NORM_ONE, GENERAL, l->sum) <= REACH && call_runs(c))
        return true;
    dlai_gemm(c, 1, l->sum, l->sum, 0, l->term);
    dlai_gemm(c, 1, l->term, l->sum, 0, l->denominator);
    double square = dlai_norm(c, DLA_NORM_ONE, GENERAL, l->term),
           cube = dlai_norm(c, DLA_NORM_ONE, GENERAL, l->denominator);
    return call_runs(c) && square <= REACH * REACH && cube <= REACH * REACH * REACH;
}

/* A step. */
static bool take_roots(logarithm *l) {
    const schur_form *f = &l->t.f;
    dlai_scale_by_power(f->c, region_all(), f->a, -l->shift);
    for (l->roots = 0; !is_near_identity(l);) {
        l->roots++;
        if (call_runs(f->c))
            set_images(l, false);
        if (!call_proceeds(f->c, 0) || !dlai_triangular_root(&l->t, f->n))
            return false;
        if (call_prepares(f->c))
            break;
    }
    return true;
}

/* A step. */
static bool integrate(const logarithm *l) {
    const schur_form *f = &l->t.f;
    call *c = f->c;
    view_copy(c, l->sum, f->a);
    for (int k = 0; k < POINTS && call_proceeds(c, (k + 3.0) / (POINTS + 4)); k++) {
        int i = (k + 1) / 2;
        view_add(c, (1 + (k % 2 ? NODES[i] : -NODES[i])) / 2, f->a, 0, l->denominator);
        dlai_shift_diagonal(c, l->denominator, 1, NULL);
        view_copy(c, f->a, l->term);
        dlai_divide(c, l->divider, l->term);
        view_add(c, WEIGHTS[i] / 2, l->term, k > 0, l->sum);
    }
    dlai_scale_by_power(c, region_all(), l->sum, l->roots);
    for (int64_t i = 0; i < f->n; i++)
        l->t.images[i] = (dla_scalar)log_of(l, i, f->exponents[0] - l->common);
    if (call_runs(c))
        dlai_write_blocks(&l->t, f->n, l->sum);
    return call_ok(c);
}

dla_status dla_logm(const dla_matrix *a, dla_matrix *x) {
    call c;
    if (!dlai_begin_function(&c, __func__, "logm", a, x))
        return call_refuse(&c);
    logarithm l = {0};
    if (dlai_function_form(&c, a->view, &l.t) && check_invertible(&l) &&
        dlai_read_blocks(&l.t, l.t.f.n, "logarithm")) {
        view *matrices[] = {&l.denominator, &l.term, &l.sum}, like = l.t.f.a;
        for (int i = 0; i < 3; i++)
            *matrices[i] = view_scratch(&c, like, like.rows, like.cols);
        l.divider = dlai_divider_plan(&c, l.denominator);
    }
    while (dlai_next_pass(&c)) {
        if (!call_begins_stage(&c, 1) || !take_roots(&l) || !integrate(&l))
            continue;
        dlai_function_of_matrix(&l.t, l.sum);
        dlai_shift_diagonal(&c, l.sum, l.common * M_LN2, NULL);
        dlai_deliver(&c, "the logarithm", l.sum, x);
    }
    return call_end_stages(&c);
}
