#include "request.h"

#include "report.h"
#include <complex.h>
#include <dlfcn.h>
#include <string.h>

/* The longest list of arguments, p?hegvx's, and the hidden lengths of Fortran's strings. */
enum { MAX_WORDS = 40 };

#define TEN_TIMES(x) x, x, x, x, x, x, x, x, x, x
#define TEN_FROM(w, i)                                                                                       \
    (w)[i], (w)[(i) + 1], (w)[(i) + 2], (w)[(i) + 3], (w)[(i) + 4], (w)[(i) + 5], (w)[(i) + 6],              \
        (w)[(i) + 7], (w)[(i) + 8], (w)[(i) + 9]
typedef void fortran_routine(TEN_TIMES(uintptr_t), TEN_TIMES(uintptr_t), TEN_TIMES(uintptr_t),
                             TEN_TIMES(uintptr_t));

int absent_argument;

/* ScaLAPACK's drivers call its other routines, which must not be served while it only checks arguments. */
static _Thread_local bool in_scalapack;

static fortran_routine *original_of(routine *called) {
    void *address = called->original;
    if (!address)
        called->original = address = dlsym(RTLD_NEXT, called->symbol);
    if (!address)
        give_up("no shared ScaLAPACK library comes after libdla_scalapack");
    fortran_routine *original;
    memcpy(&original, &address, sizeof original);
    return original;
}

/* Words beyond the pointers are 1, the length of each string; a routine ignores those that it has no use for.
 */
static void call_original(const request *r) {
    uintptr_t words[MAX_WORDS];
    memcpy(words, r->arguments, r->size);
    int count = 0;
    for (size_t i = 0; i < r->size / sizeof *words; i++)
        if (words[i] != (uintptr_t)ABSENT)
            words[count++] = words[i];
    while (count < MAX_WORDS)
        words[count++] = 1;
    bool nested = in_scalapack;
    in_scalapack = true;
    original_of(r->routine)(TEN_FROM(words, 0), TEN_FROM(words, 10), TEN_FROM(words, 20),
                            TEN_FROM(words, 30));
    in_scalapack = nested;
}

void dispatch(routine *called, void *arguments, size_t size) {
    request r = {called, called->type, arguments, size, .fate = TO_PASS_ON};
    if (in_scalapack) {
        call_original(&r);
        return;
    }
    double began = dla_seconds();
    called->serve(&r, arguments);
    if (r.fate == TO_PASS_ON)
        call_original(&r);
    for (int i = 0; r.fate == ACCEPTED && i < r.operand_count; i++)
        operand_close(&r.operands[i]);
    report_call(called, r.fate == ACCEPTED, r.grid && dla_grid_rank(r.grid) == 0, dla_seconds() - began);
}

operand *declare(request *r, submatrix given, int rows, int cols, bool written) {
    operand *a = &r->operands[r->operand_count++];
    *a = operand_describe(given, rows, cols, written);
    return a;
}

static bool operands_are_legal(const request *r) {
    bool legal = true;
    for (int i = 0; i < r->operand_count; i++)
        legal =
            legal && operand_is_legal(&r->operands[i]) && r->operands[i].context == r->operands[0].context;
    return legal;
}

static bool open_operands(request *r) {
    for (int i = 0; i < r->operand_count; i++)
        operand_open(&r->operands[i], r->grid, r->type);
    r->fate = ACCEPTED;
    return true;
}

bool accept_if_legal(request *r) {
    if (!operands_are_legal(r))
        return false;
    r->grid = grid_of(r->operands[0].context);
    return open_operands(r);
}

/* Whether no process objects, and all have the same legal operands, of which the first is not empty. */
static bool all_agree(request *r, bool objection) {
    const operand *first = &r->operands[0];
    if (first->axes[ROWS].me < 0)
        return false;
    r->grid = grid_of(first->context);
    int64_t largest[1 + 4 * MAX_OPERANDS] = {objection || !operands_are_legal(r)};
    int count = 1;
    for (int i = 0; i < 2 * r->operand_count; i++) {
        int64_t size = r->operands[i / 2].axes[i % 2].count;
        largest[count++] = size;
        largest[count++] = -size;
    }
    require(dla_grid_max(r->grid, DLA_SCOPE_ALL, DLA_I64, largest, count));
    bool agreed = !largest[0] && first->axes[ROWS].count > 0 && first->axes[COLS].count > 0;
    for (int i = 1; i < count; i += 2)
        agreed = agreed && largest[i] == -largest[i + 1];
    return agreed;
}

static bool original_accepts(request *r, int *info) {
    *info = 0;
    call_original(r);
    if (*info != 0)
        r->fate = REFUSED;
    return *info == 0;
}

bool accept_after_empty_call(request *r, const int **size, int *info) {
    static const int zero = 0;
    if (!all_agree(r, false))
        return false;
    const int *given = *size;
    *size = &zero;
    bool legal = original_accepts(r, info);
    *size = given;
    return legal && open_operands(r);
}

/* A query's answer in single precision has been rounded, so the length is rounded likewise. */
static bool is_too_short(work_demand d) {
    int length = *d.array->length;
    if (d.least != AS_QUERIED)
        return length < d.least;
    double rounded = real_type(d.type) == DLA_F32 ? (double)(float)length : (double)length;
    return rounded < creal(number_at(d.array->data, d.type));
}

bool accept_after_query(request *r, const work_demand *demands, int count, int *info) {
    enum { MAX_DEMANDS = 3 };
    static const int query = -1;
    const int *given[MAX_DEMANDS];
    bool is_query = false, too_short = false;
    for (int i = 0; i < count; i++) {
        given[i] = demands[i].array->length;
        is_query = is_query || *given[i] == query;
    }
    if (!all_agree(r, is_query))
        return false;
    for (int i = 0; i < count; i++)
        demands[i].array->length = given[i] == ABSENT ? ABSENT : &query;
    bool legal = original_accepts(r, info);
    for (int i = 0; i < count; i++) {
        demands[i].array->length = given[i];
        too_short = too_short || (legal && given[i] != ABSENT && is_too_short(demands[i]));
    }
    return legal && all_agree(r, too_short) && open_operands(r);
}
