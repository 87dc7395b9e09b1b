#include "core/block/backend.h"

static const backend *backend_for(dla_type type) {
    static const backend *const by_type[] = {
        [DLA_F32] = &dlai_cpu_s, [DLA_F64] = &dlai_cpu_d, [DLA_C64] = &dlai_cpu_c, [DLA_C128] = &dlai_cpu_z};
    return by_type[type];
}

/* An operand, and what the operation does with it. */
typedef struct use {
    block b;
    intent how;
} use;

#define READS(b) ((use){b, TO_READ})
#define UPDATES(b) ((use){b, TO_UPDATE})
#define OVERWRITES(b) ((use){b, TO_OVERWRITE})
#define ADDS(beta, b) ((use){b, (beta) == 0 ? TO_OVERWRITE : TO_UPDATE})

static venue enter_kernel(const use *operands, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof *operands; i++)
        dlai_fetch(operands[i].b, operands[i].how);
    return dlai_change_venue(VENUE_WITHIN_KERNEL);
}

/* Fetches the operands, inputs first, for the CPU's kernel that follows. */
#define ON_CPU(...)                                                                                          \
    __attribute__((cleanup(restore_venue), unused)) const venue outer =                                      \
        device_is_in_use() ? enter_kernel((use[]){__VA_ARGS__}, sizeof((use[]){__VA_ARGS__}))                \
                           : VENUE_BY_DATA

/* Whether the GPU has done it. */
#define ON_GPU(name, ...) (device_is_in_use() && dlai_device_may_serve() && dlai_device_##name(__VA_ARGS__))

/* Whoever reads one entry of a row, a column or a diagonal goes on to the others. */
static block line_or_entry(block b, int64_t row, int64_t col) {
    return b.rows == 1 || b.cols == 1 ? b : block_part(b, row, col, 1, 1);
}

dla_scalar dlai_block_get(block b, int64_t row, int64_t col) {
    ON_CPU(READS(line_or_entry(b, row, col)));
    return backend_for(b.type)->get(b, row, col);
}

void dlai_block_set(block b, int64_t row, int64_t col, dla_scalar value) {
    ON_CPU(OVERWRITES(block_part(b, row, col, 1, 1)));
    backend_for(b.type)->set(b, row, col, value);
}

void dlai_block_fill(block b, dla_scalar value) {
    if (ON_GPU(fill, b, value))
        return;
    ON_CPU(OVERWRITES(b));
    backend_for(b.type)->fill(b, value);
}

void dlai_block_fill_random(block b, int64_t row, int64_t col, uint64_t seed) {
    ON_CPU(OVERWRITES(b));
    backend_for(b.type)->fill_random(b, row, col, seed);
}

void dlai_block_fill_alternating(block column, int64_t row, double slope) {
    ON_CPU(OVERWRITES(column));
    backend_for(column.type)->fill_alternating(column, row, slope);
}

bool dlai_block_take_signs(block column, bool *positive) {
    ON_CPU(UPDATES(column));
    return backend_for(column.type)->take_signs(column, positive);
}

void dlai_block_convert(block from, block to) {
    if (from.type == to.type && ON_GPU(add, 1, from, 0, to))
        return;
    ON_CPU(READS(from), OVERWRITES(to));
    backend_for(to.type)->convert(from, to);
}

void dlai_block_add(dla_scalar alpha, block from, dla_scalar beta, block to) {
    if (ON_GPU(add, alpha, from, beta, to))
        return;
    ON_CPU(READS(from), ADDS(beta, to));
    backend_for(to.type)->add(alpha, from, beta, to);
}

void dlai_block_scale(dla_scalar alpha, block b) {
    if (alpha == 0)
        dlai_block_fill(b, 0);
    else if (alpha != 1)
        dlai_block_add(alpha, b, 0, b);
}

void dlai_block_make_real(block b) {
    if (ON_GPU(make_real, b))
        return;
    ON_CPU(UPDATES(b));
    backend_for(b.type)->make_real(b);
}

void dlai_block_divide(block b, dla_scalar divisor) {
    ON_CPU(UPDATES(b));
    backend_for(b.type)->divide(b, divisor);
}

void dlai_block_divide_by_pivot(block column, dla_scalar pivot) {
    ON_CPU(UPDATES(column));
    backend_for(column.type)->divide_by_pivot(column, pivot);
}

void dlai_block_scale_rows(block factors, bool divide, block b) {
    ON_CPU(READS(factors), UPDATES(b));
    backend_for(b.type)->scale_rows(factors, divide, b);
}

void dlai_block_weigh(block from, weighting w, bool adding, block to) {
    ON_CPU(READS(from), ADDS(adding, to));
    backend_for(to.type)->weigh(from, w, adding, to);
}

void dlai_block_move(const move *m) {
    ON_CPU(READS(m->from), UPDATES(m->to));
    backend_for(m->to.type)->move(m);
}

void dlai_block_move_rows(int64_t count, block from, const int32_t *from_rows, block to,
                          const int32_t *to_rows) {
    if (ON_GPU(move_rows, count, from, from_rows, to, to_rows))
        return;
    ON_CPU(READS(from), UPDATES(to));
    backend_for(to.type)->move_rows(count, from, from_rows, to, to_rows);
}

void dlai_block_permute_rows(block a, const int32_t *from_rows, const int32_t *to_rows, block spare) {
    if (ON_GPU(permute_rows, a, from_rows, to_rows, spare.rows))
        return;
    ON_CPU(UPDATES(a));
    backend_for(a.type)->permute_rows(a, from_rows, to_rows, spare);
}

void dlai_block_gather_rows(block whole, const int32_t *rows, int64_t first, block part) {
    ON_CPU(READS(whole), OVERWRITES(part));
    backend_for(whole.type)->gather_rows(whole, rows, first, part);
}

void dlai_block_scatter_rows(block part, const int32_t *rows, int64_t first, bool adding, block whole) {
    ON_CPU(READS(part), UPDATES(whole));
    backend_for(part.type)->scatter_rows(part, rows, first, adding, whole);
}

void dlai_block_pack_lower(block l, block packed) {
    ON_CPU(READS(l), UPDATES(packed));
    backend_for(l.type)->pack_lower(l, packed);
}

void dlai_block_gather_hermitian(block packed, const int32_t *order, int64_t first, block part) {
    ON_CPU(READS(packed), UPDATES(part));
    backend_for(part.type)->gather_hermitian(packed, order, first, part);
}

void dlai_block_reverse_rows(block b) {
    ON_CPU(UPDATES(b));
    backend_for(b.type)->reverse_rows(b);
}

int64_t dlai_block_find_outlier(block a, int64_t col, double low, double high) {
    if (col == 0 && ON_GPU(finds_no_outlier, a, low, high))
        return a.cols;
    ON_CPU(READS(a));
    return backend_for(a.type)->find_outlier(a, col, low, high);
}

double dlai_block_largest_part(block a) {
    ON_CPU(READS(a));
    return backend_for(a.type)->largest_part(a);
}

double dlai_block_largest_magnitude(block a) {
    ON_CPU(READS(a));
    return backend_for(a.type)->largest_magnitude(a);
}

void dlai_block_sum_magnitudes(block a, bool by_row, double *sums) {
    ON_CPU(READS(a));
    backend_for(a.type)->sum_magnitudes(a, by_row, sums);
}

double dlai_block_sum_squares(block a, double scale) {
    ON_CPU(READS(a));
    return backend_for(a.type)->sum_squares(a, scale);
}

void dlai_block_subtract_squares(block column, double *sums) {
    ON_CPU(READS(column));
    backend_for(column.type)->subtract_squares(column, sums);
}

double dlai_block_sum_sizes(block column) {
    ON_CPU(READS(column));
    return backend_for(column.type)->sum_sizes(column);
}

int64_t dlai_block_find_largest(block column) {
    ON_CPU(READS(column));
    return backend_for(column.type)->find_largest(column);
}

int64_t dlai_block_find_largest_magnitude(block column) {
    ON_CPU(READS(column));
    return backend_for(column.type)->find_largest_magnitude(column);
}

void dlai_block_keep_largest_in_rows(block a, double *largest) {
    ON_CPU(READS(a));
    backend_for(a.type)->keep_largest_in_rows(a, largest);
}

void dlai_block_add_squares_in_rows(block a, const double *scales, double *sums) {
    ON_CPU(READS(a));
    backend_for(a.type)->add_squares_in_rows(a, scales, sums);
}

void dlai_block_tally(tally kind, block a, weighting w, double *first, double *second) {
    ON_CPU(READS(a));
    backend_for(a.type)->tally(kind, a, w, first, second);
}

void dlai_block_compare(block a, block b, double gaps[2]) {
    ON_CPU(READS(a), READS(b));
    backend_for(b.type)->compare(a, b, gaps);
}

void dlai_block_add_staircase(staircase s, dla_scalar alpha, block from, dla_scalar beta, block to) {
    if (ON_GPU(add_staircase, s, alpha, from, beta, to))
        return;
    ON_CPU(READS(from), UPDATES(to));
    backend_for(to.type)->add_staircase(s, alpha, from, beta, to);
}

bool dlai_block_has_outlier(staircase s, block a, double low, double high) {
    if (ON_GPU(finds_no_outlier, a, low, high))
        return false;
    ON_CPU(READS(a));
    return backend_for(a.type)->has_outlier(s, a, low, high);
}

uint64_t dlai_block_sample(staircase s, block a) {
    ON_CPU(READS(a));
    return backend_for(a.type)->sample(s, a);
}

void dlai_block_update_staircase(staircase s, dla_scalar alpha, block a, block b, block c) {
    if (ON_GPU(update_staircase, s, alpha, a, b, c))
        return;
    ON_CPU(READS(a), READS(b), UPDATES(c));
    backend_for(c.type)->update_staircase(s, alpha, a, b, c);
}

void dlai_block_multiply_staircase(staircase s, edge_rule edge, dla_scalar alpha, block a, block b, block c) {
    if (ON_GPU(multiply_staircase, s, edge, alpha, a, b, c))
        return;
    ON_CPU(READS(a), READS(b), UPDATES(c));
    backend_for(c.type)->multiply_staircase(s, edge, alpha, a, b, c);
}

void dlai_block_gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    if (ON_GPU(gemm, alpha, a, b, beta, c))
        return;
    ON_CPU(READS(a), READS(b), ADDS(beta, c));
    backend_for(c.type)->gemm(alpha, a, b, beta, c);
}

void dlai_block_trsm(triangle shape, block t, block b) {
    if (ON_GPU(trsm, shape, t, b))
        return;
    ON_CPU(READS(t), UPDATES(b));
    backend_for(b.type)->trsm(shape, t, b);
}

void dlai_block_trmm(triangle shape, dla_scalar alpha, block t, block b) {
    if (ON_GPU(trmm, shape, alpha, t, b))
        return;
    ON_CPU(READS(t), UPDATES(b));
    backend_for(b.type)->trmm(shape, alpha, t, b);
}

void dlai_block_symm(bool hermitian, bool lower, dla_scalar alpha, block a, block b, dla_scalar beta,
                     block c) {
    if (ON_GPU(symm, hermitian, lower, alpha, a, b, beta, c))
        return;
    ON_CPU(READS(a), READS(b), UPDATES(c));
    backend_for(c.type)->symm(hermitian, lower, alpha, a, b, beta, c);
}

void dlai_block_rank_update(bool hermitian, bool lower, dla_scalar alpha, block a, const block *b,
                            dla_scalar beta, block c) {
    if (ON_GPU(rank_update, hermitian, lower, alpha, a, b, beta, c))
        return;
    ON_CPU(READS(a), READS(*(b ? b : &a)), UPDATES(c));
    backend_for(c.type)->rank_update(hermitian, lower, alpha, a, b, beta, c);
}

dla_scalar dlai_block_dot(block a, block b) {
    ON_CPU(READS(a), READS(b));
    return backend_for(b.type)->dot(a, b);
}

void dlai_block_axpy(dla_scalar alpha, block x, block y) {
    ON_CPU(READS(x), UPDATES(y));
    backend_for(x.type)->axpy(alpha, x, y);
}

void dlai_block_scal(dla_scalar alpha, block x) {
    ON_CPU(UPDATES(x));
    backend_for(x.type)->scal(alpha, x);
}

void dlai_block_swap(block x, block y) {
    ON_CPU(UPDATES(x), UPDATES(y));
    backend_for(x.type)->swap(x, y);
}

double dlai_block_nrm2(block x) {
    ON_CPU(READS(x));
    return backend_for(x.type)->nrm2(x);
}

int64_t dlai_block_iamax(block x) {
    ON_CPU(READS(x));
    return backend_for(x.type)->iamax(x);
}

void dlai_block_rot(block x, block y, double c, double s) {
    ON_CPU(UPDATES(x), UPDATES(y));
    backend_for(x.type)->rot(x, y, c, s);
}

int64_t dlai_block_workspace(lapack_routine routine, block a) {
    return backend_for(a.type)->workspace(routine, a);
}

void dlai_block_getrf(block a, int32_t *pivots) {
    if (ON_GPU(getrf, a, pivots))
        return;
    ON_CPU(UPDATES(a));
    backend_for(a.type)->getrf(a, pivots);
}

void dlai_block_getrf2(block a, int32_t *pivots) {
    ON_CPU(UPDATES(a));
    backend_for(a.type)->getrf2(a, pivots);
}

void dlai_block_getrs(dla_op op, block a, const int32_t *pivots, block b) {
    if (ON_GPU(getrs, op, a, pivots, b))
        return;
    ON_CPU(READS(a), UPDATES(b));
    backend_for(b.type)->getrs(op, a, pivots, b);
}

void dlai_block_getri(block a, const int32_t *pivots, block work) {
    ON_CPU(UPDATES(a));
    backend_for(a.type)->getri(a, pivots, work);
}

void dlai_block_laswp(block a, int64_t start, int64_t end, const int32_t *pivots) {
    ON_CPU(UPDATES(a));
    backend_for(a.type)->laswp(a, start, end, pivots);
}

int64_t dlai_block_potrf(block l) {
    int64_t failed;
    if (ON_GPU(potrf, l, &failed))
        return failed;
    ON_CPU(UPDATES(l));
    return backend_for(l.type)->potrf(l);
}

int64_t dlai_block_pstrf(block l, int32_t *pivots, double least, block work) {
    ON_CPU(UPDATES(l));
    return backend_for(l.type)->pstrf(l, pivots, least, work);
}

void dlai_block_sytrf(bool hermitian, bool lower, block a, block off_diagonal, int32_t *pivots, block work) {
    ON_CPU(UPDATES(a));
    backend_for(a.type)->sytrf(hermitian, lower, a, off_diagonal, pivots, work);
}

void dlai_block_trtri(block l, bool unit) {
    ON_CPU(UPDATES(l));
    backend_for(l.type)->trtri(l, unit);
}

void dlai_block_lauum(block l) {
    ON_CPU(UPDATES(l));
    backend_for(l.type)->lauum(l);
}

void dlai_block_upper_times_lower(block a) {
    ON_CPU(UPDATES(a));
    backend_for(a.type)->upper_times_lower(a);
}

void dlai_block_geqrf(block a, block tau, block work) {
    if (ON_GPU(geqrf, a, tau))
        return;
    ON_CPU(UPDATES(a));
    backend_for(a.type)->geqrf(a, tau, work);
}

void dlai_block_geqp3(block a, int32_t *pivots, block tau, block work) {
    ON_CPU(UPDATES(a));
    backend_for(a.type)->geqp3(a, pivots, tau, work);
}

void dlai_block_geqrt3(block a, block t) {
    ON_CPU(UPDATES(a), UPDATES(t));
    backend_for(a.type)->geqrt3(a, t);
}

double dlai_block_larfg(block x, dla_scalar *tau) {
    ON_CPU(UPDATES(x));
    return backend_for(x.type)->larfg(x, tau);
}

void dlai_block_hetrd(block a, double *d, block tau, block work) {
    ON_CPU(UPDATES(a));
    backend_for(a.type)->hetrd(a, d, tau, work);
}

void dlai_block_gebrd(block a, double *d, block tau, block work) {
    ON_CPU(UPDATES(a));
    backend_for(a.type)->gebrd(a, d, tau, work);
}

void dlai_block_hegst(dla_eigh_form form, block a, block l) {
    ON_CPU(READS(l), UPDATES(a));
    backend_for(a.type)->hegst(form, a, l);
}

bool dlai_block_heevd(bool lower, bool vectors, block a, double *values, block work) {
    bool converged;
    if (ON_GPU(heevd, lower, vectors, a, values, &converged))
        return converged;
    ON_CPU(UPDATES(a));
    return backend_for(a.type)->heevd(lower, vectors, a, values, work);
}

bool dlai_block_gesdd(block a, double *values, block u, block vh, block work) {
    bool converged;
    if (ON_GPU(gesdd, a, values, u, vh, &converged))
        return converged;
    ON_CPU(UPDATES(a), UPDATES(u), UPDATES(vh));
    return backend_for(a.type)->gesdd(a, values, u, vh, work);
}

void dlai_block_gram_to_t(block tau, block g) {
    ON_CPU(READS(tau), UPDATES(g));
    backend_for(tau.type)->gram_to_t(tau, g);
}

double dlai_block_gram_factor(block s, block inverse, block spare_row) {
    ON_CPU(UPDATES(s), UPDATES(inverse));
    return backend_for(s.type)->gram_factor(s, inverse, spare_row);
}

void dlai_block_downdate_norms(block row, block owed, double *norms, const double *exact) {
    ON_CPU(READS(owed), UPDATES(row));
    backend_for(row.type)->downdate_norms(row, owed, norms, exact);
}

void dlai_block_hermitian_pass(const hermitian_pass *p) {
    ON_CPU(READS(p->a));
    backend_for(p->a.type)->hermitian_pass(p);
}

void dlai_block_two_sided_pass(const two_sided_pass *p) {
    ON_CPU(READS(p->a));
    backend_for(p->a.type)->two_sided_pass(p);
}

int64_t dlai_block_chase(const sweeps *s, int64_t arrived) {
    return backend_for(s->band.type)->chase(s, arrived);
}

void dlai_block_reflect_brick(const brick *b) {
    ON_CPU(UPDATES(b->upper), UPDATES(b->lower));
    backend_for(b->quads.type)->reflect_brick(b);
}

int64_t dlai_block_band_factor(const band_elimination *e, band_source a) {
    return backend_for(e->factors.type)->band_factor(e, a);
}

void dlai_block_band_qr(const band_elimination *e) {
    backend_for(e->factors.type)->band_qr(e);
}

dla_scalar dlai_block_band_pivot(const band_elimination *e, int64_t col) {
    return backend_for(e->factors.type)->band_pivot(e, col);
}

void dlai_block_band_solve_lower(const band_elimination *e, int64_t first, block x) {
    ON_CPU(UPDATES(x));
    backend_for(e->factors.type)->band_solve_lower(e, first, x);
}

void dlai_block_band_solve(const band_elimination *e, band_factor factor, block x) {
    ON_CPU(UPDATES(x));
    backend_for(e->factors.type)->band_solve(e, factor, x);
}

void dlai_block_gbmv(bool transposed, block stored, int64_t upper, block x, block y) {
    ON_CPU(READS(x), UPDATES(y));
    backend_for(stored.type)->gbmv(transposed, stored, upper, x, y);
}

void dlai_block_combine(dla_type type, dla_combination how, int64_t rows, int64_t cols, const void *from,
                        int64_t from_ld, void *to, int64_t to_ld) {
    backend_for(type)->combine(type, how, rows, cols, from, from_ld, to, to_ld);
}

void dlai_block_combine_tile(dla_type type, dla_combination how, uint32_t mask, const void *tile, void *to,
                             int64_t ld) {
    backend_for(type)->combine_tile(type, how, mask, tile, to, ld);
}

void dlai_block_add_to_tiles(dla_type type, int64_t rows, int64_t cols, const void *from, int64_t ld,
                             int64_t top, int64_t left, void *const tiles[4]) {
    backend_for(type)->add_to_tiles(type, rows, cols, from, ld, top, left, tiles);
}

void dlai_block_chase_bulges(local_pencil p, chain bulges) {
    ON_CPU(UPDATES(p.a), UPDATES(p.b), UPDATES(p.q), UPDATES(p.z));
    backend_for(p.a.type)->chase_bulges(p, bulges);
}

int64_t dlai_block_deflate(local_pencil p, bool spiked, double negligible, eigenvalue *values, block work) {
    ON_CPU(UPDATES(p.a), UPDATES(p.b), UPDATES(p.q), UPDATES(p.z));
    return backend_for(p.a.type)->deflate(p, spiked, negligible, values, work);
}

bool dlai_block_reorder(local_pencil p, eigenvalue *values, block work) {
    ON_CPU(UPDATES(p.a), UPDATES(p.b), UPDATES(p.q), UPDATES(p.z));
    return backend_for(p.a.type)->reorder(p, values, work);
}

void dlai_block_raise_infinite(local_pencil p, int64_t row, bool splits) {
    ON_CPU(UPDATES(p.a), UPDATES(p.b), UPDATES(p.q), UPDATES(p.z));
    backend_for(p.a.type)->raise_infinite(p, row, splits);
}

void dlai_block_clear_column(local_pencil p) {
    ON_CPU(UPDATES(p.a), UPDATES(p.b), UPDATES(p.q), UPDATES(p.z));
    backend_for(p.a.type)->clear_column(p);
}

bool dlai_block_gees(local_pencil p, eigenvalue *values, block work) {
    ON_CPU(UPDATES(p.a), UPDATES(p.b), UPDATES(p.q), UPDATES(p.z));
    return backend_for(p.a.type)->gees(p, values, work);
}

void dlai_block_substitute(block a, block b, bool lower, int64_t first, const eigenvector *vectors, block x,
                           dla_scalar *work) {
    ON_CPU(READS(a), READS(b), UPDATES(x));
    backend_for(a.type)->substitute(a, b, lower, first, vectors, x, work);
}

void dlai_block_small_sylvester(bool discrete, block a, block b, block x) {
    ON_CPU(READS(a), READS(b), UPDATES(x));
    backend_for(a.type)->small_sylvester(discrete, a, b, x);
}

void dlai_block_add_in_rows(block a, double scale, dla_scalar *sums) {
    ON_CPU(READS(a));
    backend_for(a.type)->add_in_rows(a, scale, sums);
}

void dlai_block_absorb(block l, block x, rotations found) {
    ON_CPU(UPDATES(l), UPDATES(x));
    backend_for(l.type)->absorb(l, x, found);
}

void dlai_block_rotate(rotations g, bool backwards, block l, block x) {
    ON_CPU(UPDATES(l), UPDATES(x));
    backend_for(l.type)->rotate(g, backwards, l, x);
}
