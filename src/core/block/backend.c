#include "core/block/backend.h"

static const backend *backend_for(dla_type type) {
    static const backend *const by_type[] = {
        [DLA_F32] = &dlai_cpu_s, [DLA_F64] = &dlai_cpu_d, [DLA_C64] = &dlai_cpu_c, [DLA_C128] = &dlai_cpu_z};
    return by_type[type];
}

dla_scalar dlai_block_get(block b, int64_t row, int64_t col) {
    return backend_for(b.type)->get(b, row, col);
}

void dlai_block_set(block b, int64_t row, int64_t col, dla_scalar value) {
    backend_for(b.type)->set(b, row, col, value);
}

void dlai_block_fill(block b, dla_scalar value) {
    backend_for(b.type)->fill(b, value);
}

void dlai_block_fill_random(block b, int64_t row, int64_t col, uint64_t seed) {
    backend_for(b.type)->fill_random(b, row, col, seed);
}

void dlai_block_fill_alternating(block column, int64_t row, double slope) {
    backend_for(column.type)->fill_alternating(column, row, slope);
}

bool dlai_block_take_signs(block column, bool *positive) {
    return backend_for(column.type)->take_signs(column, positive);
}

void dlai_block_convert(block from, block to) {
    backend_for(to.type)->convert(from, to);
}

void dlai_block_add(dla_scalar alpha, block from, dla_scalar beta, block to) {
    backend_for(to.type)->add(alpha, from, beta, to);
}

void dlai_block_scale(dla_scalar alpha, block b) {
    backend_for(b.type)->scale(alpha, b);
}

void dlai_block_make_real(block b) {
    backend_for(b.type)->make_real(b);
}

void dlai_block_divide(block b, dla_scalar divisor) {
    backend_for(b.type)->divide(b, divisor);
}

void dlai_block_divide_by_pivot(block column, dla_scalar pivot) {
    backend_for(column.type)->divide_by_pivot(column, pivot);
}

void dlai_block_scale_rows(block factors, bool divide, block b) {
    backend_for(b.type)->scale_rows(factors, divide, b);
}

void dlai_block_weigh(block from, weighting w, bool adding, block to) {
    backend_for(to.type)->weigh(from, w, adding, to);
}

void dlai_block_move(const move *m) {
    backend_for(m->to.type)->move(m);
}

void dlai_block_move_rows(int64_t count, block from, const int32_t *from_rows, block to,
                          const int32_t *to_rows) {
    backend_for(to.type)->move_rows(count, from, from_rows, to, to_rows);
}

void dlai_block_permute_rows(block a, const int32_t *from_rows, const int32_t *to_rows, block spare) {
    backend_for(a.type)->permute_rows(a, from_rows, to_rows, spare);
}

void dlai_block_gather_rows(block whole, const int32_t *rows, int64_t first, block part) {
    backend_for(whole.type)->gather_rows(whole, rows, first, part);
}

void dlai_block_scatter_rows(block part, const int32_t *rows, int64_t first, bool adding, block whole) {
    backend_for(part.type)->scatter_rows(part, rows, first, adding, whole);
}

void dlai_block_pack_lower(block l, block packed) {
    backend_for(l.type)->pack_lower(l, packed);
}

void dlai_block_gather_hermitian(block packed, const int32_t *order, int64_t first, block part) {
    backend_for(part.type)->gather_hermitian(packed, order, first, part);
}

void dlai_block_reverse_rows(block b) {
    backend_for(b.type)->reverse_rows(b);
}

int64_t dlai_block_find_outlier(block a, int64_t col, double low, double high) {
    return backend_for(a.type)->find_outlier(a, col, low, high);
}

double dlai_block_largest_part(block a) {
    return backend_for(a.type)->largest_part(a);
}

double dlai_block_largest_magnitude(block a) {
    return backend_for(a.type)->largest_magnitude(a);
}

void dlai_block_sum_magnitudes(block a, bool by_row, double *sums) {
    backend_for(a.type)->sum_magnitudes(a, by_row, sums);
}

double dlai_block_sum_squares(block a, double scale) {
    return backend_for(a.type)->sum_squares(a, scale);
}

void dlai_block_subtract_squares(block column, double *sums) {
    backend_for(column.type)->subtract_squares(column, sums);
}

double dlai_block_sum_sizes(block column) {
    return backend_for(column.type)->sum_sizes(column);
}

int64_t dlai_block_find_largest(block column) {
    return backend_for(column.type)->find_largest(column);
}

int64_t dlai_block_find_largest_magnitude(block column) {
    return backend_for(column.type)->find_largest_magnitude(column);
}

void dlai_block_keep_largest_in_rows(block a, double *largest) {
    backend_for(a.type)->keep_largest_in_rows(a, largest);
}

void dlai_block_add_squares_in_rows(block a, const double *scales, double *sums) {
    backend_for(a.type)->add_squares_in_rows(a, scales, sums);
}

void dlai_block_tally(tally kind, block a, weighting w, double *first, double *second) {
    backend_for(a.type)->tally(kind, a, w, first, second);
}

void dlai_block_compare(block a, block b, double gaps[2]) {
    backend_for(b.type)->compare(a, b, gaps);
}

void dlai_block_add_staircase(staircase s, dla_scalar alpha, block from, dla_scalar beta, block to) {
    backend_for(to.type)->add_staircase(s, alpha, from, beta, to);
}

bool dlai_block_has_outlier(staircase s, block a, double low, double high) {
    return backend_for(a.type)->has_outlier(s, a, low, high);
}

uint64_t dlai_block_sample(staircase s, block a) {
    return backend_for(a.type)->sample(s, a);
}

void dlai_block_update_staircase(staircase s, dla_scalar alpha, block a, block b, block c) {
    backend_for(c.type)->update_staircase(s, alpha, a, b, c);
}

void dlai_block_multiply_staircase(staircase s, edge_rule edge, dla_scalar alpha, block a, block b, block c) {
    backend_for(c.type)->multiply_staircase(s, edge, alpha, a, b, c);
}

void dlai_block_gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    backend_for(c.type)->gemm(alpha, a, b, beta, c);
}

void dlai_block_trsm(triangle shape, block t, block b) {
    backend_for(b.type)->trsm(shape, t, b);
}

void dlai_block_trmm(triangle shape, dla_scalar alpha, block t, block b) {
    backend_for(b.type)->trmm(shape, alpha, t, b);
}

void dlai_block_symm(bool hermitian, bool lower, dla_scalar alpha, block a, block b, dla_scalar beta,
                     block c) {
    backend_for(c.type)->symm(hermitian, lower, alpha, a, b, beta, c);
}

void dlai_block_rank_update(bool hermitian, bool lower, dla_scalar alpha, block a, const block *b,
                            dla_scalar beta, block c) {
    backend_for(c.type)->rank_update(hermitian, lower, alpha, a, b, beta, c);
}

dla_scalar dlai_block_dot(block a, block b) {
    return backend_for(b.type)->dot(a, b);
}

void dlai_block_axpy(dla_scalar alpha, block x, block y) {
    backend_for(x.type)->axpy(alpha, x, y);
}

void dlai_block_scal(dla_scalar alpha, block x) {
    backend_for(x.type)->scal(alpha, x);
}

void dlai_block_swap(block x, block y) {
    backend_for(x.type)->swap(x, y);
}

double dlai_block_nrm2(block x) {
    return backend_for(x.type)->nrm2(x);
}

int64_t dlai_block_iamax(block x) {
    return backend_for(x.type)->iamax(x);
}

void dlai_block_rot(block x, block y, double c, double s) {
    backend_for(x.type)->rot(x, y, c, s);
}

int64_t dlai_block_workspace(lapack_routine routine, block a) {
    return backend_for(a.type)->workspace(routine, a);
}

void dlai_block_getrf(block a, int32_t *pivots) {
    backend_for(a.type)->getrf(a, pivots);
}

void dlai_block_getrf2(block a, int32_t *pivots) {
    backend_for(a.type)->getrf2(a, pivots);
}

void dlai_block_getrs(dla_op op, block a, const int32_t *pivots, block b) {
    backend_for(b.type)->getrs(op, a, pivots, b);
}

void dlai_block_getri(block a, const int32_t *pivots, block work) {
    backend_for(a.type)->getri(a, pivots, work);
}

void dlai_block_laswp(block a, int64_t start, int64_t end, const int32_t *pivots) {
    backend_for(a.type)->laswp(a, start, end, pivots);
}

int64_t dlai_block_potrf(block l) {
    return backend_for(l.type)->potrf(l);
}

int64_t dlai_block_pstrf(block l, int32_t *pivots, double least, block work) {
    return backend_for(l.type)->pstrf(l, pivots, least, work);
}

void dlai_block_sytrf(bool hermitian, bool lower, block a, block off_diagonal, int32_t *pivots, block work) {
    backend_for(a.type)->sytrf(hermitian, lower, a, off_diagonal, pivots, work);
}

void dlai_block_trtri(block l, bool unit) {
    backend_for(l.type)->trtri(l, unit);
}

void dlai_block_lauum(block l) {
    backend_for(l.type)->lauum(l);
}

void dlai_block_upper_times_lower(block a) {
    backend_for(a.type)->upper_times_lower(a);
}

void dlai_block_geqrf(block a, block tau, block work) {
    backend_for(a.type)->geqrf(a, tau, work);
}

void dlai_block_geqp3(block a, int32_t *pivots, block tau, block work) {
    backend_for(a.type)->geqp3(a, pivots, tau, work);
}

void dlai_block_geqrt3(block a, block t) {
    backend_for(a.type)->geqrt3(a, t);
}

double dlai_block_larfg(block x, dla_scalar *tau) {
    return backend_for(x.type)->larfg(x, tau);
}

void dlai_block_hetrd(block a, double *d, block tau, block work) {
    backend_for(a.type)->hetrd(a, d, tau, work);
}

void dlai_block_gebrd(block a, double *d, block tau, block work) {
    backend_for(a.type)->gebrd(a, d, tau, work);
}

void dlai_block_hegst(dla_eigh_form form, block a, block l) {
    backend_for(a.type)->hegst(form, a, l);
}

bool dlai_block_heevd(bool lower, bool vectors, block a, double *values, block work) {
    return backend_for(a.type)->heevd(lower, vectors, a, values, work);
}

bool dlai_block_gesdd(block a, double *values, block u, block vh, block work) {
    return backend_for(a.type)->gesdd(a, values, u, vh, work);
}

void dlai_block_gram_to_t(block tau, block g) {
    backend_for(tau.type)->gram_to_t(tau, g);
}

double dlai_block_gram_factor(block s, block inverse, block spare_row) {
    return backend_for(s.type)->gram_factor(s, inverse, spare_row);
}

void dlai_block_downdate_norms(block row, block owed, double *norms, const double *exact) {
    backend_for(row.type)->downdate_norms(row, owed, norms, exact);
}

void dlai_block_hermitian_pass(const hermitian_pass *p) {
    backend_for(p->a.type)->hermitian_pass(p);
}

void dlai_block_two_sided_pass(const two_sided_pass *p) {
    backend_for(p->a.type)->two_sided_pass(p);
}

int64_t dlai_block_chase(const sweeps *s, int64_t arrived) {
    return backend_for(s->band.type)->chase(s, arrived);
}

void dlai_block_reflect_brick(const brick *b) {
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
    backend_for(e->factors.type)->band_solve_lower(e, first, x);
}

void dlai_block_band_solve(const band_elimination *e, band_factor factor, block x) {
    backend_for(e->factors.type)->band_solve(e, factor, x);
}

void dlai_block_gbmv(bool transposed, block stored, int64_t upper, block x, block y) {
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
    backend_for(p.a.type)->chase_bulges(p, bulges);
}

int64_t dlai_block_deflate(local_pencil p, bool spiked, double negligible, eigenvalue *values, block work) {
    return backend_for(p.a.type)->deflate(p, spiked, negligible, values, work);
}

bool dlai_block_reorder(local_pencil p, eigenvalue *values, block work) {
    return backend_for(p.a.type)->reorder(p, values, work);
}

void dlai_block_raise_infinite(local_pencil p, int64_t row, bool splits) {
    backend_for(p.a.type)->raise_infinite(p, row, splits);
}

void dlai_block_clear_column(local_pencil p) {
    backend_for(p.a.type)->clear_column(p);
}

bool dlai_block_gees(local_pencil p, eigenvalue *values, block work) {
    return backend_for(p.a.type)->gees(p, values, work);
}

void dlai_block_substitute(block a, block b, bool lower, int64_t first, const eigenvector *vectors, block x,
                           dla_scalar *work) {
    backend_for(a.type)->substitute(a, b, lower, first, vectors, x, work);
}

void dlai_block_small_sylvester(bool discrete, block a, block b, block x) {
    backend_for(a.type)->small_sylvester(discrete, a, b, x);
}

void dlai_block_add_in_rows(block a, double scale, dla_scalar *sums) {
    backend_for(a.type)->add_in_rows(a, scale, sums);
}

void dlai_block_absorb(block l, block x, rotations found) {
    backend_for(l.type)->absorb(l, x, found);
}

void dlai_block_rotate(rotations g, bool backwards, block l, block x) {
    backend_for(l.type)->rotate(g, backwards, l, x);
}
