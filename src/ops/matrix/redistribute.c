/* Copying between matrices on any grids. A rank knows only the matrices of its own sub-group, so the ranks
 * first tell each other what they hold. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/shared/scan.h"
#include <inttypes.h>

/* The sub-group whose matrix a rank passed: its lowest rank, or -1, and its size. */
typedef struct membership {
    int leader, size;
    int members_seen; /* counted at the leader's entry */
    uint64_t origin;
} membership;

/* One of the two operands, as all ranks passed it. */
typedef struct census {
    const char *name;
    const dla_matrix *matrix;
    endpoint endpoint;
    holding *holdings;
    membership *groups;
    int matrices;
    const holding *first;
} census;

static void prepare_census(call *c, census *s) {
    s->holdings = dlai_call_zeros(c, c->comm.size, sizeof *s->holdings);
    s->groups = dlai_call_zeros(c, c->comm.size, sizeof *s->groups);
    if (s->matrix && dlai_check_matrix(c, s->name, s->matrix))
        dlai_call_admit(c, s->name, s->matrix->view.grid, true);
}

static void take_census(call *c, census *s, dla_op op) {
    const axis nothing = {.block = 1, .procs = 1, .me = -1, .over = OVER_NOTHING};
    view v = s->matrix ? view_op(op, s->matrix->view) : (view){.rows = nothing, .cols = nothing};
    membership mine = {s->matrix ? 0 : -1, dla_grid_size(v.grid), 0, s->matrix ? s->matrix->origin : 0};
    while (s->matrix && dlai_call_rank_in(c, v.grid, mine.leader) < 0)
        mine.leader++;
    s->groups[c->comm.rank] = mine;
    s->holdings[c->comm.rank] = (holding){v.type, v.transposed, v.rows, v.cols};
    gather_shares(c->comm, RECORD(*s->groups));
    gather_shares(c->comm, RECORD(*s->holdings));
    s->endpoint = (endpoint){.kind = ENDPOINT_LISTED, .mine = v, .holdings = s->holdings};
}

static bool same_axis(axis x, axis y) {
    return x.length == y.length && x.block == y.block && x.offset == y.offset && x.procs == y.procs;
}

static bool check_census(call *c, census *s) {
    for (int rank = 0; rank < c->comm.size; rank++) {
        int leader = s->groups[rank].leader;
        if (leader < 0)
            continue;
        const holding *mine = &s->holdings[rank];
        const holding *leaders = &s->holdings[leader];
        if (s->groups[leader].leader != leader || s->groups[rank].origin != s->groups[leader].origin ||
            mine->type != leaders->type || !same_axis(mine->rows, leaders->rows) ||
            !same_axis(mine->cols, leaders->cols))
            return REFUSE(c, "ranks %d and %d, of one group, pass different matrices as %s", leader, rank,
                          s->name);
        s->groups[leader].members_seen++;
        s->matrices += leader == rank;
        s->first = s->first ? s->first : mine;
    }
    for (int rank = 0; rank < c->comm.size; rank++)
        if (s->groups[rank].leader == rank && s->groups[rank].members_seen != s->groups[rank].size)
            return REFUSE(c, "only %d of the %d ranks in the group of rank %d pass its matrix as %s",
                          s->groups[rank].members_seen, s->groups[rank].size, rank, s->name);
    return s->first || REFUSE(c, "%s is NULL on every rank", s->name);
}

static bool check_sizes(call *c, const census *s, const holding *model) {
    for (int rank = 0; rank < c->comm.size; rank++) {
        const holding *h = &s->holdings[rank];
        view seen = {.rows = h->rows, .cols = h->cols};
        if (s->groups[rank].leader == rank &&
            !dlai_check_size(c, s->name, seen, model->rows.length, model->cols.length))
            return false;
    }
    return true;
}

static void prepare_conversions(call *c, const census *from, const census *to) {
    bool present[DLA_C128 + 1][2] = {0};
    for (int rank = 0; rank < c->comm.size; rank++) {
        present[from->holdings[rank].type][0] = true;
        present[to->holdings[rank].type][1] = true;
    }
    for (dla_type target = DLA_F32; target <= DLA_C128; target++) {
        if (present[target][1] && from->matrix)
            dlai_check_convertible(c, from->name, from->matrix, target);
        for (dla_type source = DLA_F32; source <= DLA_C128; source++)
            if (present[source][0] && present[target][1])
                dlai_transfer_prepare(c, source, target);
    }
}

/* Returns whether this rank's source and target are one and the same. */
static bool prepare_transfer(call *c, census *from, census *to, bool summing) {
    if (!check_census(c, from) || !check_census(c, to) || !check_sizes(c, from, from->first) ||
        !check_sizes(c, to, from->first))
        return false;
    if (from->matrices > 1 && !summing)
        REFUSE(c, "%d groups pass a source; dla_redistribute_sum() adds them up", from->matrices);
    bool both = from->matrix && to->matrix;
    bool same = both && views_identical(from->endpoint.mine, to->endpoint.mine);
    if (both && !same)
        dlai_check_apart(c, from->name, view_local(from->endpoint.mine), to->name,
                         view_local(to->endpoint.mine));
    prepare_conversions(c, from, to);
    return same;
}

static dla_status redistribute(const char *name, dla_op op, bool summing, const dla_matrix *source,
                               dla_matrix *target) {
    call c;
    census from = {.name = op == DLA_NO_TRANS ? "from" : "op(from)", .matrix = source};
    census to = {.name = "to", .matrix = target};
    if (dlai_call_begin_on_largest(&c, name,
                                   (const operand[]){{"from", source}, {"to", target}, {NULL, NULL}}) &&
        dlai_check_op(&c, "op", op)) {
        prepare_census(&c, &from);
        prepare_census(&c, &to);
    }
    if (!dlai_call_agree(&c))
        return dlai_call_end(&c);
    take_census(&c, &from, op);
    take_census(&c, &to, DLA_NO_TRANS);
    bool same = prepare_transfer(&c, &from, &to, summing);
    if (dlai_agree_to_write(&c, same ? NULL : target)) {
        bool adding = from.matrices > 1;
        if (adding && target)
            dlai_block_fill(view_local(target->view), 0);
        dlai_transfer(&c, 1, from.endpoint, adding, to.endpoint);
    }
    return dlai_call_end(&c);
}

dla_status dla_redistribute(const dla_matrix *from, dla_matrix *to) {
    return redistribute(__func__, DLA_NO_TRANS, false, from, to);
}

dla_status dla_redistribute_sum(const dla_matrix *from, dla_matrix *to) {
    return redistribute(__func__, DLA_NO_TRANS, true, from, to);
}

dla_status dla_transpose(dla_op op, const dla_matrix *from, dla_matrix *to) {
    return redistribute(__func__, op, false, from, to);
}
