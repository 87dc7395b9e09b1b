#include "dist/handles/spawn.h"

#include "core/threads.h"
#include "dist/handles/passes.h"
#include "dist/handles/profile.h"
#include <dla/spawn.h>

typedef struct growth {
    dla_grid *grid;
    bool joined; /* as a copy */
    int threads_before;
    struct growth *older;
} growth;

static growth *newest;

/* Takes over the communicator, and the record if it succeeds. */
static dla_status adopt(comm grown, growth *record) {
    record->threads_before = dla_blas_threads();
    dla_status status = dlai_grid_adopt("dla_grid_spawn", grown, 0, 0, false, NULL, &record->grid);
    dlai_comm_free(&grown);
    if (status != DLA_OK)
        return status;
    dlai_profile_extend(record->grid->group->all);
    record->grid->lent = true;
    record->older = newest;
    newest = record;
    return DLA_OK;
}

dla_status dla_grid_spawn(dla_grid *parent, int count, const char *hosts, dla_grid **grid) {
    call c;
    if (dlai_call_begin(&c, __func__, parent) && dlai_check_pointer(&c, "grid", grid)) {
        dlai_check_index(&c, "count", count, INT32_MAX - c.comm.size);
        dlai_call_share(&c, "count", count);
    }
    growth *record = dlai_call_allocate(&c, 1, sizeof *record);
    comm grown = comm_alone();
    if (dlai_call_agree(&c)) {
        grown = dlai_comm_spawn(&c.failure, c.comm, count, hosts ? hosts : "");
        /* After a success the copies are waiting, and the verdict comes with the grid. */
        if (!call_ok(&c))
            dlai_call_agree(&c);
    }
    dla_status status = dlai_call_end(&c);
    if (status == DLA_OK)
        status = adopt(grown, record);
    if (grid)
        *grid = status == DLA_OK ? record->grid : NULL;
    if (status != DLA_OK)
        dlai_free(record);
    return status;
}

bool dlai_join_spawners(failure *f) {
    static growth record = {.joined = true};
    if (record.grid || !dlai_comm_was_spawned())
        return true;
    dla_status status = adopt(dlai_comm_join_spawners(), &record);
    return status == DLA_OK || dlai_fail(f, status, "%s", dla_error_message());
}

dla_grid *dla_spawned_grid(void) {
    for (growth *g = newest; g; g = g->older)
        if (g->joined)
            return g->grid;
    return NULL;
}

static void forget(growth **link) {
    growth *g = *link;
    if (link == &newest)
        dlai_restore_threads(g->threads_before);
    *link = g->older;
    dlai_grid_release(g->grid);
    if (!g->joined)
        dlai_free(g);
}

dla_status dla_grid_release(dla_grid *grid) {
    growth **link = &newest;
    while (*link && (*link)->grid != grid)
        link = &(*link)->older;
    call c;
    if (dlai_call_begin(&c, __func__, grid)) {
        if (!*link)
            REFUSE(&c, "the grid was not made by dla_grid_spawn()");
        else if (grid->references > 1 || grid->group->references > 1)
            dlai_fail(&c.failure, DLA_ERR_STATE,
                      "a matrix, factors or another grid still use the grid's ranks");
    }
    dlai_call_agree(&c);
    dla_status status = dlai_call_end(&c);
    if (status == DLA_OK && *link) {
        dlai_profile_collect(grid->group->all);
        forget(link);
    }
    return status;
}

void dlai_forget_grown_grids(bool together) {
    while (newest) {
        if (together)
            dlai_profile_collect(newest->grid->group->all);
        forget(&newest);
    }
}
