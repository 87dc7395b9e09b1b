/* Barriers, broadcasts and reductions for programs. */
#include "dist/handles/call.h"
#include "dist/handles/world.h"

#include <inttypes.h>

typedef struct scoped_call {
    call c;
    comm temporary;
} scoped_call;

static bool begin(scoped_call *s, const char *name, const dla_grid *grid, dla_scope scope) {
    call *c = &s->c;
    s->temporary = comm_alone();
    if (scope != DLA_SCOPE_ROW && scope != DLA_SCOPE_COL)
        return dlai_call_begin(c, name, grid) && dlai_check_choice(c, "scope", (int)scope, 0, DLA_SCOPE_COL);
    dlai_call_begin_local(c, name);
    if (!dlai_check_grid(c, grid) || !dlai_grid_usable(&c->failure, grid) || !dlai_call_claim(c, grid->group))
        return false;
    direction over = scope == DLA_SCOPE_ROW ? OVER_COLS : OVER_ROWS;
    bool unconnected = grid == dla_world() && dlai_world_awaits_connection(grid->group);
    if (unconnected && grid->procs[over] == dla_grid_size(grid)) {
        if (!dlai_world_connect(&c->failure))
            return false;
        unconnected = false;
    }
    c->comm = grid->peers[over];
    if (unconnected) {
        /* Connecting takes every rank, and the other rows may not be calling. */
        int stride = over == OVER_COLS ? 1 : grid->procs[OVER_COLS];
        int first = dla_grid_rank(grid) - stride * grid->me[over];
        c->comm = s->temporary = dlai_comm_strided(grid->group->all, first, stride, grid->procs[over]);
    }
    return true;
}

static dla_status end(scoped_call *s) {
    dlai_comm_free(&s->temporary);
    return dlai_call_end(&s->c);
}

static bool check_data(call *c, dla_type type, const void *data, int64_t count) {
    dlai_call_share(c, "count", count);
    if (!dlai_check_choice(c, "type", (int)type, DLA_F32, DLA_BYTE))
        return false;
    if (count < 0 || count > INT64_MAX / type_size(DLA_C128))
        return REFUSE(c, "count is %" PRId64, count);
    return count == 0 || dlai_check_pointer(c, "data", data);
}

dla_status dla_grid_barrier(dla_grid *grid, dla_scope scope) {
    scoped_call s;
    begin(&s, __func__, grid, scope);
    dlai_call_agree(&s.c);
    return end(&s);
}

dla_status dla_grid_broadcast(dla_grid *grid, dla_scope scope, int root, dla_type type, void *data,
                              int64_t count) {
    scoped_call s;
    if (begin(&s, __func__, grid, scope) && check_data(&s.c, type, data, count)) {
        int roots = scope == DLA_SCOPE_ROW   ? dla_grid_cols(grid)
                    : scope == DLA_SCOPE_COL ? dla_grid_rows(grid)
                                             : dla_grid_size(grid);
        dlai_check_index(&s.c, "root", root, roots);
        dlai_call_share(&s.c, "root", root);
    }
    if (dlai_call_agree(&s.c))
        dlai_comm_broadcast(s.c.comm, root, data, count * type_size(type));
    return end(&s);
}

static dla_status reduce(const char *name, reduction op, const dla_grid *grid, dla_scope scope, dla_type type,
                         void *data, int64_t count) {
    scoped_call s;
    if (begin(&s, name, grid, scope) && check_data(&s.c, type, data, count) &&
        (type == DLA_BYTE || (op != REDUCE_SUM && type_is_complex(type))))
        REFUSE(&s.c, "it is not defined for %s", type_name(type));
    if (dlai_call_agree(&s.c))
        dlai_comm_allreduce(s.c.comm, op, type, data, count);
    return end(&s);
}

dla_status dla_grid_sum(dla_grid *grid, dla_scope scope, dla_type type, void *data, int64_t count) {
    return reduce(__func__, REDUCE_SUM, grid, scope, type, data, count);
}

dla_status dla_grid_max(dla_grid *grid, dla_scope scope, dla_type type, void *data, int64_t count) {
    return reduce(__func__, REDUCE_MAX, grid, scope, type, data, count);
}

dla_status dla_grid_min(dla_grid *grid, dla_scope scope, dla_type type, void *data, int64_t count) {
    return reduce(__func__, REDUCE_MIN, grid, scope, type, data, count);
}
