#include "ops/shared/diagonal.h"

#include "dist/move/messages.h"
#include <inttypes.h>

bool dlai_matrix_next_diagonal_run(const dla_matrix *a, span *run, block *entries) {
    halves h = matrix_halves(a, true);
    if (dlai_next_diagonal_run(h.part[0], run, entries))
        return true;
    int64_t start = halves_start(h, 1);
    span later = {0, max64(0, run->end - start)};
    if (!dlai_next_diagonal_run(h.part[1], &later, entries))
        return false;
    *run = (span){start + later.start, start + later.end};
    return true;
}

void dlai_matrix_gather_diagonal(call *c, const dla_matrix *a, block diagonal) {
    dlai_block_fill(diagonal, 0);
    block entries;
    for (span run = {0}; dlai_matrix_next_diagonal_run(a, &run, &entries);)
        block_copy(entries, block_rows(diagonal, run.start, run.end));
    merge_across(c->comm, diagonal);
    if (a->form.kind == STRUCTURE_HERMITIAN)
        dlai_block_make_real(diagonal);
}

bool dlai_check_diagonal_nonzero(call *c, const char *name, const dla_matrix *a) {
    block entries;
    for (span run = {0}; dlai_matrix_next_diagonal_run(a, &run, &entries);)
        for (int64_t i = run.start; i < run.end; i++)
            if (dlai_block_get(entries, i - run.start, 0) == 0)
                return dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, i, i,
                                    "%s is singular: diagonal entry %" PRI_INDEX " is zero", name, i);
    return call_ok(c);
}

/* Stores or adds the shift, or one of `shifts` for each entry. It goes a piece at a time through a buffer,
 * which a GPU gets in one copy. */
static void rewrite_diagonal(view a, bool keeps, dla_scalar shift, const double *shifts) {
    enum { PIECE = 256 };
    dla_scalar room[PIECE];
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(a, &run, &entries);) {
        for (int64_t start = 0; start < entries.rows; start += PIECE) {
            block piece = block_rows(entries, start, min64(entries.rows, start + PIECE));
            block buffer = block_transpose(block_packed(a.type, room, 1, piece.rows));
            for (int64_t i = 0; i < piece.rows; i++) {
                dla_scalar term = shifts ? shifts[run.start + start + i] : shift;
                dlai_block_set(buffer, i, 0, keeps ? dlai_block_get(piece, i, 0) + term : term);
            }
            block_copy(buffer, piece);
        }
    }
}

void dlai_fill_diagonal(view v, dla_scalar value) {
    rewrite_diagonal(v, false, value, NULL);
}

void dlai_make_diagonal_real(call *c, view a) {
    block entries;
    for (span run = {0};
         call_runs(c) && type_is_complex(a.type) && dlai_next_diagonal_run(a, &run, &entries);)
        dlai_block_make_real(entries);
}

void dlai_set_identity(call *c, view a) {
    if (call_prepares(c))
        return;
    dlai_block_fill(view_local(a), 0);
    dlai_fill_diagonal(a, 1);
}

void dlai_shift_diagonal(call *c, view a, dla_scalar shift, const double *shifts) {
    if (call_runs(c))
        rewrite_diagonal(a, true, shift, shifts);
}
