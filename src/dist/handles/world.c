#include "dist/handles/world.h"

#include "core/device/session.h"
#include "core/settings.h"
#include "dist/comm/strays.h"
#include "dist/handles/call.h"
#include "dist/handles/epoch.h"
#include "dist/handles/greeting.h"
#include "dist/handles/spawn.h"
#include <stdlib.h>
#include <string.h>

/* Static, so that a handle stays valid after dla_finalize(). */
static group everyone = {.references = 1, .from_world = true};
static dla_grid world = {.tag = GRID_TAG, .references = 1, .lent = true, .group = &everyone};

static int depth;
static bool started_transport, connected;
static failure bad_setting;

bool dlai_grid_usable(failure *f, const dla_grid *grid) {
    if (grid->group->from_world && depth == 0)
        return dlai_fail(f, DLA_ERR_STATE, "dla_finalize() has been called");
    return dlai_comm_running() || dlai_fail(f, DLA_ERR_STATE, "MPI has ended");
}

bool dlai_world_awaits_connection(const group *g) {
    return g == &everyone && !connected;
}

static void disconnect(void) {
    dlai_grid_disconnect(&world);
    dlai_group_disconnect(&everyone);
    connected = false;
}

/* A program that has started MPI may have asked for its place before the ranks first meet, so its world stays
 * row by row. The tables serve handles until the process ends. */
static bool place_by_hosts(call *c) {
    int size = everyone.all.size, rows = world.procs[OVER_ROWS], cols = world.procs[OVER_COLS];
    if (!started_transport || !cluster_is_nested(&everyone.cluster))
        return true;
    world.ranks = calloc(2 * (size_t)size, sizeof(int));
    if (world.ranks) {
        world.positions = world.ranks + size;
        dlai_cluster_place(&everyone.cluster, rows, cols, world.ranks, world.positions);
        dlai_grid_arrange(&world, rows, cols);
    } else {
        dlai_fail(&c->failure, DLA_ERR_MEMORY, "cannot get %zu bytes of memory",
                  2 * (size_t)size * sizeof(int));
    }
    return dlai_call_agree(c);
}

bool dlai_world_connect(failure *f) {
    comm greeted = dlai_greet(f, dlai_comm_world());
    if (f->status != DLA_OK)
        return false;
    failure found = bad_setting;
    dlai_group_connect(&found, &everyone, greeted);
    call c;
    dlai_call_begin_on(&c, "connect", everyone.all);
    c.failure = found;
    dlai_call_share(&c, "the number of process rows in DLA_GRID", world.procs[OVER_ROWS]);
    if (dlai_call_agree(&c) && place_by_hosts(&c)) {
        dlai_grid_connect(&world);
        connected = dlai_call_agree(&c);
    }
    dlai_comm_free(&greeted);
    if (!connected) {
        *f = c.failure;
        disconnect();
        everyone.all = dlai_comm_world();
    }
    return connected;
}

static void arrange_world(void) {
    everyone.all = dlai_comm_world();
    bad_setting = (failure){0};
    int rows = world.procs[OVER_ROWS];
    int cols = world.procs[OVER_COLS];
    if (world.references == 1) /* else matrices from before a dla_finalize() depend on the shape */
        dlai_default_shape(&bad_setting, everyone.all.size, &rows, &cols);
    dlai_grid_arrange(&world, rows, cols);
}

dla_status dla_init(int *argc, char ***argv) {
    call c;
    dlai_call_begin_local(&c, __func__);
    if (depth == 0) {
        started_transport = dlai_comm_start(&c.failure, argc, argv);
        if (call_ok(&c))
            arrange_world();
        if (started_transport)
            dlai_world_connect(&c.failure);
        if (call_ok(&c))
            dlai_join_spawners(&c.failure);
        if (started_transport && !call_ok(&c)) {
            disconnect();
            dlai_comm_stop();
        }
    }
    depth += call_ok(&c);
    return dlai_call_end(&c);
}

/* Whether all ranks are ending, since MPI_Finalize() would wait for ever for one that waits for this one. The
 * others may first be trying to end an epoch that this one has abandoned. */
static bool agree_to_end(failure *f) {
    dlai_epochs_for_ending_groups(true, dlai_epochs_abandon_all);
    call c;
    do {
        dlai_call_begin_on(&c, "dla_finalize", everyone.all);
        c.group = &everyone;
        if (!dlai_call_agree(&c))
            *f = c.failure;
    } while (c.failure.status == DLA_ERR_STATE && strcmp(c.name, "dla_finalize") != 0);
    return strcmp(c.name, "dla_finalize") == 0; /* the agreement renames a call on which the ranks differ */
}

dla_status dla_finalize(void) {
    call c;
    dlai_call_begin_local(&c, __func__);
    bool ends_transport = depth == 1 && started_transport && dlai_comm_running();
    if (depth == 0) {
        dlai_fail(&c.failure, DLA_ERR_STATE, "there is no dla_init() to undo");
    } else if ((!ends_transport || agree_to_end(&c.failure)) && --depth == 0) {
        dlai_epochs_for_ending_groups(started_transport, dlai_epochs_drop_all);
        dlai_forget_grown_grids(started_transport);
        disconnect();
        if (dlai_take_losses())
            dlai_fail_for_loss(&c.failure);
        if (started_transport)
            dlai_comm_stop();
        dlai_strays_collect();
        dlai_drop_spares();
        dlai_sessions_drop();
    }
    return dlai_call_end(&c);
}

void dla_abort(const char *cause) {
    dlai_comm_abort(cause ? cause : "dla_abort() was called");
}

dla_grid *dla_world(void) {
    return depth > 0 ? &world : NULL;
}
