#include "ops/checkpoint/checkpoint.h"

#include "dist/handles/operands.h"
#include "io/factor_file.h"
#include "io/shared_file.h"
#include "io/warning.h"
#include "ops/factor/fronts.h"
#include "ops/shared/storage.h"
#include <inttypes.h>

typedef struct resumable {
    call *c;
    factoring *work;
    dla_factors *f;
    checkpoints *wanted;
    saving file;
} resumable;

/* The triangle that the method reads, or 0 for all. */
static dla_triangle part_used(const dla_factors *f) {
    return method_takes_any_shape(f->kind) ? 0 : f->options.triangle;
}

static bool check_match(const resumable *r, const factor_header *h) {
    view a = r->f->matrix.view;
    const char *path = r->wanted->path;
    if (h->fingerprint == 0 || h->packed)
        return BAD_FILE(r->c, path, "these are saved factors, not a checkpoint");
    if (h->rows != a.rows.length || h->cols != a.cols.length || h->type != a.type)
        return REFUSE(r->c, "%s is a checkpoint of another matrix, which is %" PRId64 " x %" PRId64 " and %s",
                      path, h->rows, h->cols, type_name((dla_type)h->type));
    if (h->method != r->f->kind || (part_used(r->f) && h->triangle != part_used(r->f)))
        return REFUSE(r->c, "%s is a checkpoint of another matrix, method or triangle", path);
    if (h->fingerprint != r->file.stamp.fingerprint)
        return REFUSE(
            r->c, "%s is a checkpoint of another matrix of the same size; remove it to start afresh", path);
    return true;
}

static void resume(resumable *r) {
    factor_input input;
    if (dlai_factor_file_open(r->c, &input, r->wanted->path)) {
        input.only = part_used(r->f);
        if (check_match(r, &input.header))
            dlai_factor_file_load(r->c, &input, r->f, true);
    }
    dlai_file_close(&input.file);
    if (!dlai_call_agree(r->c))
        return;
    r->work->progress.done = input.header.columns_done;
    if (r->wanted->resumed_from)
        *r->wanted->resumed_from = r->work->progress.done;
    dlai_progress("resume", 1);
}

/* An empty file, as mktemp makes, holds nothing to resume from or to lose. */
static bool has_file(call *c, const char *path) {
    path_end end = {0};
    if (c->comm.rank == 0 && dlai_follow_path(path, &end) && is_stream(&end))
        dlai_fail(&c->failure, DLA_ERR_IO,
                  "%s is a directory, descriptor, pipe or device; a checkpoint needs a regular file", path);
    return dlai_call_agree(c) && holds_on_any_rank(c->comm, end.exists && end.status.st_size > 0);
}

void dlai_look_for_checkpoint(call *c, checkpoints *wanted) {
    if (!has_file(c, wanted->path))
        return;
    factor_input input;
    if (dlai_factor_file_open(c, &input, wanted->path))
        wanted->found = (dla_method)input.header.method;
    dlai_file_close(&input.file);
    dlai_call_agree(c);
}

/* The work is worth more than one checkpoint, and the next may succeed. */
static bool save(resumable *r) {
    dlai_factor_file_save(&r->file);
    if (r->c->failure.status != DLA_ERR_IO)
        return call_ok(r->c);
    dlai_warn("the checkpoint at column %" PRId64 " was not saved: %s", r->file.stamp.columns_done,
              r->c->failure.message);
    call_forget_failure(r->c);
    dlai_progress("warning", 1);
    return false;
}

/* A path that cannot be written should not come to light only after hours. */
static void claim_file(resumable *r) {
    call *c = r->c;
    r->file.stamp.fingerprint = dlai_fingerprint(c, r->f->matrix.view, part_used(r->f));
    if (!r->wanted->claimed) {
        bool resumes = has_file(c, r->wanted->path);
        if (dlai_output_try(c, r->wanted->path) && resumes)
            resume(r);
    }
    r->wanted->claimed = call_ok(c);
}

/* Factors until the interval is over, and saves unless that is the end. Returns whether there is more to do.
 */
static bool advance(resumable *r) {
    call *c = r->c;
    progress_state *so_far = &r->work->progress;
    so_far->deadline = dla_seconds() + fmin(r->wanted->seconds, 1e18);
    method_of(r->f)->factor(c, r->work);
    if (call_prepares(c) || !dlai_call_agree(c))
        return false;
    bool cancelled = holds_on_any_rank(c->comm, dlai_cancelled());
    if (!so_far->paused && !cancelled)
        return false;
    r->file.stamp.columns_done = so_far->done;
    bool saved = save(r);
    if (!cancelled || !call_ok(c))
        return call_ok(c);
    failure why = {0};
    dlai_fail_cancelled(&why, so_far->done, r->f->scalars.rows);
    return dlai_fail_at(&c->failure, why.status, why.row, why.col, "%s, which %s saved in %s", why.message,
                        saved ? "are" : "could not be", r->wanted->path);
}

bool dlai_factor_resumably(call *c, factoring *work, checkpoints *wanted) {
    resumable r = {c, work, work->f, .wanted = wanted};
    if (r.f)
        r.file = dlai_factor_file_plan(c, r.f, wanted->path);
    while (next_pass_writing(c, work->original)) {
        if (call_runs(c)) {
            dlai_progress("factor", 0);
            /* Resuming overwrites the matrix, so the arena comes first. Files take their memory as they go.
             */
            c->phase = PHASE_CHECKING;
            claim_file(&r);
            c->phase = PHASE_RUNNING;
        }
        for (bool more = call_ok(c); more;)
            more = advance(&r);
    }
    return dlai_factor_ended(c, false);
}

bool dlai_check_checkpoints(call *c, const checkpoints *wanted, dla_method method) {
    dlai_forget_warning();
    if (wanted->resumed_from)
        *wanted->resumed_from = 0;
    if (!(wanted->seconds >= 0))
        return REFUSE(c, "the interval is %g seconds; it must be at least 0", wanted->seconds);
    if (method && !method_can_resume(method))
        return dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED,
                         "only DLA_LU, DLA_CHOLESKY, DLA_LDLT, DLA_LDLH and DLA_QR can write checkpoints");
    return dlai_check_path(c, wanted->path);
}

dla_status dla_factor_resumable(dla_matrix *a, dla_method method, const dla_factor_options *options,
                                const char *path, double seconds, int64_t *resumed_from,
                                dla_factors **factors) {
    call c;
    checkpoints wanted = {.path = path, .seconds = seconds};
    wanted.resumed_from = resumed_from;
    dla_factors *made = NULL;
    if (BEGIN_WITH(&c, {"a", a}) && dlai_check_pointer(&c, "factors", factors) &&
        dlai_check_checkpoints(&c, &wanted, method) &&
        (!options || !options->restore || REFUSE(&c, "restore does not go with checkpoints")))
        made = dlai_factors_allocate(&c, a, method, options);
    factoring work = dlai_factoring(&c, made, a);
    return dlai_factors_deliver(&c, made, dlai_factor_resumably(&c, &work, &wanted), factors);
}
