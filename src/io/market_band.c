/* Rank 0 parses a Matrix Market file twice: for the bandwidths, and then for the router to deliver. */
#include "core/progress.h"
#include "dist/handles/operands.h"
#include "io/market.h"
#include "io/numbers.h"
#include <inttypes.h>

typedef struct survey {
    market_header header;
    int64_t lower, upper;
} survey;

static void measure(call *c, market_parser *p, double widest, survey *s) {
    s->header = p->header;
    int64_t n = p->header.rows;
    if (p->header.cols != n)
        dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED,
                  "%s is %" PRId64 " x %" PRId64 "; a band matrix is square", p->lines->path, n,
                  p->header.cols);
    while (call_ok(c) && dlai_market_next(p)) {
        int64_t below = p->value == 0 ? 0 : p->row - p->col;
        bool mirrored = p->header.symmetry != DLA_GENERAL;
        s->lower = max64(s->lower, mirrored ? imaxabs(below) : below);
        s->upper = max64(s->upper, mirrored ? imaxabs(below) : -below);
        if (widest > 0 && (double)(s->lower + s->upper) > widest * (double)n) {
            dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "the band is wider than %g of the matrix", widest);
            dlai_blame_line(&c->failure, p->lines->path, p->lines->number);
        }
    }
}

static void take_survey(call *c, const char *path, double widest, survey *s) {
    line_reader *lines = c->comm.rank == 0 ? dlai_lines_open(c, path) : NULL;
    market_parser parser = {0};
    if (lines && dlai_market_start(&parser, lines))
        measure(c, &parser, widest, s);
    dlai_lines_close(lines);
    if (dlai_call_agree(c))
        dlai_comm_broadcast(c->comm, 0, s, sizeof *s);
}

static void load(call *c, const char *path, const survey *s, dla_matrix *a) {
    line_reader *lines = c->comm.rank == 0 && call_ok(c) ? dlai_lines_open(c, path) : NULL;
    market_parser parser = {0};
    if (lines && dlai_market_start(&parser, lines) &&
        (parser.header.rows != s->header.rows || parser.header.cols != s->header.cols))
        dlai_fail(&c->failure, DLA_ERR_IO, "%s changed while it was being read", path);
    dlai_market_load(c, path, &s->header, &parser, a);
    dlai_lines_close(lines);
}

dla_status dla_matrix_read_band(dla_grid *grid, const char *path, dla_type type, double widest,
                                dla_matrix **a) {
    call c;
    dla_matrix *made = NULL;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_pointer(&c, "path", path) &&
        dlai_check_pointer(&c, "a", a) && (type == DLA_DEFAULT_TYPE || dlai_check_element_type(&c, type)) &&
        (widest >= 0 || REFUSE(&c, "widest is %g; it must be at least 0", widest)))
        made = dlai_call_allocate(&c, 1, sizeof *made);
    locale_t previous = dlai_enter_c_locale(&c.failure);
    survey s = {0};
    if (dlai_call_agree(&c)) {
        dlai_progress("read", 0);
        take_survey(&c, path, widest, &s);
    }
    if (call_ok(&c)) {
        dlai_band_allocate(&c, made, grid, market_type(&s.header, type), s.header.rows, s.lower, s.upper);
        load(&c, path, &s, made);
    }
    dlai_leave_c_locale(previous);
    if (dlai_call_agree(&c))
        dlai_progress("read", 1);
    return dlai_matrix_deliver(&c, made, a);
}
