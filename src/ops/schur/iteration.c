/* Multishift QR and QZ with aggressive early deflation. An iteration takes the Schur form of a window at the
 * bottom of the unreduced block, and splits off what has converged. Unless that was much, the window's other
 * eigenvalues are the shifts of a sweep: chains of bulges go down the diagonal, two blocks apart. */

#include "dist/move/messages.h"
#include "ops/schur/windows.h"
#include "ops/shared/diagonal.h"

/* A sweep is left out if so many percent of the window have converged, and has so many percent of its order
 * in bulges. After so many iterations without a deflation the window grows, and the shifts are exceptional.
 */
enum { NIBBLE = 14, SHIFTS = 45, STALL = 6 };

enum { DIAGONAL, ABOVE, BELOW, OF_B, DIAGONALS };

typedef struct iteration {
    schur_form *f;
    windows all;
    int64_t largest; /* window */
    block diagonals; /* on every rank */
    dla_scalar *shifts;
    span active;
    int64_t stalls;
} iteration;

static int64_t bulges_in_chain(const schur_form *f) {
    return (f->a.rows.block - 2) / 2;
}

/* For an unreduced block of that order. One rank takes the window's Schur form while the others wait, but a
 * larger window saves sweeps. */
static int64_t deflation_order(int64_t order) {
    int64_t unit = dlai_tuning.schur_block;
    return min64(6 * unit, max64(3 * unit / 2, (int64_t)((double)unit * sqrt((double)order) / 21)));
}

static dla_scalar entry_of(const iteration *it, int which, int64_t i) {
    return dlai_block_get(it->diagonals, i, which);
}

/* Entry i of those beside the diagonal lies between rows i - 1 and i. */
static void gather_diagonals(iteration *it, int64_t end) {
    const schur_form *f = it->f;
    view a = view_part(f->a, 0, 0, end, end);
    view sources[] = {a, view_cols(a, 1, end), view_rows(a, 1, end), has_b(f) ? view_rows(f->b, 0, end) : a};
    it->diagonals = block_reshape(it->diagonals, end, has_b(f) ? DIAGONALS : OF_B);
    dlai_block_fill(it->diagonals, 0);
    for (int k = 0; k < it->diagonals.cols; k++) {
        block entries, column = block_rows(column_at(it->diagonals, k), k == ABOVE || k == BELOW, end);
        for (span run = {0}; dlai_next_diagonal_run(sources[k], &run, &entries);)
            block_copy(entries, block_rows(column, run.start, run.end));
    }
    merge_across(f->c->comm, it->diagonals);
}

/* Whether the matrix splits before row i, where it then gets a zero. */
static bool split(const iteration *it, int64_t i) {
    block entry;
    if (i > 0 && !splits_at(it->f->a.type, !has_b(it->f), entry_of(it, DIAGONAL, i - 1),
                            entry_of(it, ABOVE, i), entry_of(it, BELOW, i), entry_of(it, DIAGONAL, i)))
        return false;
    if (i > 0 && view_holds(it->f->a, i, i - 1, &entry))
        dlai_block_fill(entry, 0);
    return true;
}

/* The last unreduced block before `end`. If it is small, those above it join it in one window. */
static span find_active(iteration *it, int64_t end) {
    gather_diagonals(it, end);
    int64_t start = end - 1;
    while (!split(it, start))
        start--;
    for (int64_t i = start - 1; i >= max64(0, end - deflation_order(0)); i--)
        start = split(it, i) ? i : start;
    return (span){start, end};
}

static int64_t raise_kernel(const windows *all, const window *w, local_pencil p, eigenvalue *values) {
    (void)all, (void)values;
    dlai_block_raise_infinite(p, w->row - w->rows.start, w->flag);
    return 0;
}

/* Splits off an infinite eigenvalue at the block's top, and returns whether there was one. */
static bool split_off_infinite(iteration *it) {
    int64_t row = it->active.start;
    while (row < it->active.end && scalar_size(entry_of(it, OF_B, row)) > negligible_in_b(it->f))
        row++;
    if (row == it->active.end)
        return false;
    do {
        span rows = {max64(it->active.start, row + 2 - 2 * it->f->a.rows.block),
                     min64(it->active.end, row + 2)};
        run_window(&it->all,
                   (window){rows, raise_kernel, .row = row, .flag = rows.start == it->active.start});
        row = rows.start;
    } while (row > it->active.start);
    return true;
}

static int64_t deflate_kernel(const windows *all, const window *w, local_pencil p, eigenvalue *values) {
    return dlai_block_deflate(p, w->flag, negligible_in_b(all->f), values, all->work);
}

static int64_t chase_kernel(const windows *all, const window *w, local_pencil p, eigenvalue *values) {
    (void)all, (void)values;
    dlai_block_chase_bulges(p, w->bulges);
    return 0;
}

/* Takes them from the bottom up, in pairs that are conjugate or real if the matrix is. Returns the pairs. */
static int64_t choose_shifts(iteration *it, span rows, int64_t most) {
    const eigenvalue *values = it->f->values;
    int64_t count = 0, lone = -1;
    for (int64_t i = rows.end - 1; i >= rows.start && count < 2 * most; i--) {
        if (values[i].order == 0 || values[i].beta <= negligible_in_b(it->f))
            continue;
        if (values[i].order == 1 && lone < 0) {
            lone = i;
            continue;
        }
        int64_t partner = values[i].order == 2 ? i + 1 : lone;
        lone = values[i].order == 2 ? lone : -1;
        it->shifts[count++] = values[i].alpha / values[i].beta;
        it->shifts[count++] = values[partner].alpha / values[partner].beta;
    }
    return count / 2;
}

/* Beside the diagonal's entries, as far as the subdiagonal's are large, and in another direction each time.
 */
static int64_t exceptional_shifts(iteration *it, int64_t most) {
    int64_t count = 0;
    for (int64_t i = it->active.end - 1; i >= it->active.start + 2 && count < most; i -= 2, count++) {
        double distance = scalar_size(entry_of(it, BELOW, i)) + scalar_size(entry_of(it, BELOW, i - 1));
        dla_scalar offset = distance * cexp(make_scalar(0, (double)(it->stalls + count) / 8));
        for (int k = 0; k < 2; k++)
            it->shifts[2 * count + k] = (entry_of(it, DIAGONAL, i) + (k ? conj(offset) : offset)) /
                                        (has_b(it->f) ? entry_of(it, OF_B, i) : 1);
    }
    return count;
}

/* In its turn t, a chain goes from the t-th block of the unreduced rows to the next. */
static void sweep(iteration *it, int64_t bulges) {
    span rows = it->active;
    int64_t size = it->f->a.rows.block, first = rows.start / size;
    int64_t turns = max64(1, ceil_div(rows.end, size) - first - 1),
            chains = ceil_div(bulges, bulges_in_chain(it->f));
    for (int64_t round = 0; round < turns + 2 * (chains - 1); round++) {
        for (int64_t k = 0; k < chains; k++) {
            int64_t turn = round - 2 * k, top = (first + turn) * size, made = k * bulges / chains;
            if (turn < 0 || turn >= turns)
                continue;
            window w = {{max64(rows.start, top), min64(rows.end, top + 2 * size)}, .kernel = chase_kernel};
            w.bulges = (chain){(k + 1) * bulges / chains - made, 0,
                               turn + 1 < turns ? top + size - w.rows.start : 2 * size,
                               turn == 0 ? it->shifts + 2 * made : NULL};
            dlai_round_add(&it->all, w);
        }
        dlai_round_finish(&it->all);
    }
}

/* Returns where the rows that have not converged end. */
static int64_t iterate_once(iteration *it) {
    span rows = it->active;
    int64_t usual = deflation_order(span_length(rows));
    if (has_b(it->f) && span_length(rows) > usual && split_off_infinite(it))
        return rows.end;
    int64_t order = min64(it->largest - 1, usual + usual / 2 * (it->stalls / STALL % 3));
    bool spiked = order < span_length(rows);
    span inner = {spiked ? rows.end - order : rows.start, rows.end};
    int64_t converged =
        run_window(&it->all, (window){{inner.start - spiked, inner.end}, deflate_kernel, .flag = spiked});
    if (converged < 0) {
        it->stalls = INT64_MAX;
        return rows.end;
    }
    it->stalls = converged > 0 ? 0 : it->stalls + 1;
    it->active.end = inner.end -= converged;
    if (100 * converged > NIBBLE * order || span_length(it->active) <= usual)
        return it->active.end;
    int64_t most = max64(1, usual * SHIFTS / 100), full = bulges_in_chain(it->f);
    most = most > full ? (most + full / 3) / full * full : most;
    int64_t bulges = it->stalls % STALL == STALL - 1 ? 0 : choose_shifts(it, inner, most);
    if (bulges == 0) {
        gather_diagonals(it, it->active.end);
        bulges = exceptional_shifts(it, most);
    }
    sweep(it, bulges);
    return it->active.end;
}

bool dlai_schur_iterate(schur_form *f) {
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    iteration it = {f, .largest = min64(f->n, max64(2 * f->a.rows.block, 3 * deflation_order(f->n) / 2)) + 1};
    it.all = dlai_windows_plan(f, it.largest);
    it.diagonals = block_scratch(c, f->a.type, f->n, DIAGONALS);
    it.shifts = dlai_call_scratch(c, 2 * it.largest, sizeof *it.shifts);
    for (int64_t end = f->n; end > 0 && call_runs(c); end = iterate_once(&it)) {
        if (it.stalls >= dlai_tuning.schur_patience) {
            dlai_fail_at(&c->failure, DLA_ERR_NO_CONVERGENCE, end - 1, end - 1,
                         "the %s iteration did not converge for %" PRId64 " of %" PRId64 " eigenvalues",
                         has_b(f) ? "QZ" : "QR", end, f->n);
            return dlai_call_agree(c);
        }
        if (!call_proceeds(c, 1 - pow((double)end / (double)f->n, 2)))
            return false;
        it.active = find_active(&it, end);
        if (f->parts == VALUES_ALONE)
            it.all.kept = it.active;
    }
    dlai_windows_end(&it.all);
    return true;
}
