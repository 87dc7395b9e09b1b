/* One call to a served routine. Its server declares the operands, asks whether the call is accepted, and if
 * so computes. It returns false, with the operands as they were, to have the call passed on to ScaLAPACK. */
#pragma once

#include "arguments.h"
#include "operand.h"
#include "original.h"
#include "status.h"
#include "worth.h"

enum { MAX_OPERANDS = 3, MAX_BORROWED = 16 };

typedef struct request {
    routine *routine;
    dla_type type;
    const void *arguments;
    size_t size;
    bool objection;   /* this process alone may know a reason to pass on */
    bool is_answered; /* ScaLAPACK has set INFO for an illegal argument, or the call was a query */
    struct {
        const int *const *length;
        int *info;
    } overflow; /* unless NULL, the members of a call whose workspace ScaLAPACK cannot count */
    int context;
    place place;
    operand operands[MAX_OPERANDS];
    void *memory[MAX_BORROWED];
    dla_matrix *matrices[MAX_BORROWED];
    int operand_count, memory_count, matrix_count;
} request;

typedef bool server(request *r, void *arguments);
server serve_gemm, serve_rank_update, serve_symm, serve_geadd, serve_triangular, serve_gemr2d, serve_getrf,
    serve_getrs, serve_gesv, serve_getri, serve_potrf, serve_potrs, serve_posv, serve_potri, serve_trtri,
    serve_trtrs, serve_qr, serve_unmqr, serve_ungqr, serve_gels, serve_heev, serve_selection, serve_hegst,
    serve_gesvd, serve_gehrd, serve_schur;

/* The first operand's context is the request's. */
operand *declare(request *r, submatrix given, int rows, int cols);

void request_close(request *r);

/* Whether dla has written to the operands, with Inf or NaN if the result overflows. Otherwise it has changed
 * nothing, on any process. */
bool has_computed(dla_status status);

/* These are collective, give NULL on all processes if one lacks the memory, and last as long as the
 * request. */
void *borrow_memory(request *r, int64_t count, int64_t size);
dla_matrix *borrow_part(request *r, dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols);

static inline dla_matrix *borrow_view(request *r, dla_matrix *a, int64_t rows, int64_t cols) {
    return borrow_part(r, a, 0, 0, rows, cols);
}

/* Collective likewise. A copy of an operand, so that a call can be passed on after writing to it. */
dla_matrix *save(request *r, const operand *a);
void restore(const operand *a, const dla_matrix *saved);

/* Each of these opens the operands if it accepts the call. */

/* For the PBLAS, which need only the processes that hold entries. */
bool accept_if_all_take_part(request *r, work w);

/* ScaLAPACK's other routines check their arguments together, so they need all of the context. */

/* Has ScaLAPACK check the arguments in a call with the member `size` set to zero. */
bool accept_after_empty_call(request *r, work w, const int **size, int *info);

/* The steps of those, for workspace.h. */
bool wins_vote(const request *r, work w);
bool original_accepts(request *r, int *info);
bool open_operands(request *r);
