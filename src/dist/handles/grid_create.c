/* Making grids. */
#include "core/settings.h"
#include "dist/handles/greeting.h"
#include "dist/handles/passes.h"

static bool choose_shape(call *c, int size, int *rows, int *cols) {
    if (*rows < 0 || *cols < 0)
        return REFUSE(c, "the shape %d x %d is negative", *rows, *cols);
    if (max64(1, *rows) * max64(1, *cols) > size)
        return REFUSE(c, "a %d x %d grid needs more than the group's %d processes", *rows, *cols, size);
    if (*rows == 0 && *cols == 0)
        dlai_default_shape(&c->failure, size, rows, cols);
    else if (*rows == 0)
        *rows = size / *cols;
    else if (*cols == 0)
        *cols = size / *rows;
    return call_ok(c);
}

static void place_ranks(call *c, dla_grid *grid, int rows, int cols, const int *map) {
    int size = grid->group->all.size;
    grid->ranks = (int *)(grid + 1);
    grid->positions = grid->ranks + size;
    for (int rank = 0; rank < size; rank++)
        grid->positions[rank] = -1;
    uint64_t digest = 0;
    for (int position = 0; position < rows * cols; position++) {
        int rank = map[position / cols + position % cols * rows];
        if (!dlai_check_index(c, "a rank in the map", rank, size))
            return;
        if (grid->positions[rank] >= 0)
            REFUSE(c, "the map lists rank %d twice", rank);
        grid->ranks[position] = rank;
        grid->positions[rank] = position;
        digest = mix_bits(digest + (uint64_t)rank);
    }
    dlai_call_share_digest(c, "the map", digest);
}

/* Local. Returns NULL, or a grid to pass to finish(). */
static dla_grid *prepare(call *c, group *members, int rows, int cols, const int *map) {
    if (!call_ok(c) || !choose_shape(c, members->all.size, &rows, &cols))
        return NULL;
    int64_t tables = map ? 2 * (int64_t)members->all.size * (int64_t)sizeof(int) : 0;
    dla_grid *grid = dlai_call_allocate(c, 1, (int64_t)sizeof *grid + tables);
    if (!grid)
        return NULL;
    grid->tag = GRID_TAG;
    grid->references = 1;
    grid->group = members;
    members->references++;
    if (map)
        place_ranks(c, grid, rows, cols, map);
    dlai_grid_arrange(grid, rows, cols);
    return grid;
}

/* The grid, if there is one, takes over the connected group. */
static dla_grid *prepare_with_group(call *c, const group *connected, int rows, int cols, const int *map) {
    group *members = dlai_call_allocate(c, 1, sizeof *members);
    if (!members)
        return NULL;
    members->all = connected->all;
    members->host = connected->host;
    members->memory_share = connected->memory_share;
    members->cluster = connected->cluster;
    members->from_world = connected->from_world;
    dla_grid *made = prepare(c, members, rows, cols, map);
    if (!made)
        dlai_free(members);
    return made;
}

static void share_shape(call *c, const dla_grid *grid) {
    dlai_call_share(c, "the number of process rows", dla_grid_rows(grid));
    dlai_call_share(c, "the number of process columns", dla_grid_cols(grid));
}

static dla_status finish(call *c, dla_grid *made, dla_grid **result) {
    if (dlai_call_agree(c)) {
        if (made)
            dlai_grid_connect(made);
        dlai_call_agree(c);
    }
    if (result)
        *result = call_ok(c) ? made : NULL;
    if (!call_ok(c))
        dlai_grid_release(made);
    return dlai_call_end(c);
}

dla_status dla_grid_create(dla_grid *parent, int rows, int cols, dla_grid **grid) {
    call c;
    dla_grid *made = NULL;
    if (dlai_call_begin(&c, __func__, parent) && dlai_check_pointer(&c, "grid", grid))
        made = prepare(&c, parent->group, rows, cols, NULL);
    share_shape(&c, made);
    return finish(&c, made, grid);
}

/* Collective. */
static group split_group(call *c, const group *whole, int color) {
    group part = {.memory_share = whole->memory_share, .from_world = whole->from_world};
    part.all = dlai_comm_split(whole->all, color, 0);
    part.host = dlai_comm_split(whole->host, color, 0);
    part.cluster =
        dlai_cluster_survey(&c->failure, part.all, part.host, whole->cluster.machine, part.memory_share);
    part.cluster.has_gpus = whole->cluster.has_gpus;
    part.cluster.requires_gpus = whole->cluster.requires_gpus;
    return part;
}

dla_status dla_grid_split(dla_grid *parent, int color, dla_grid **grid) {
    call c;
    if (dlai_call_begin(&c, __func__, parent))
        dlai_check_pointer(&c, "grid", grid);
    if (!dlai_call_agree(&c))
        return finish(&c, NULL, grid);
    group part = split_group(&c, parent->group, color);
    dla_grid *made = color < 0 ? NULL : prepare_with_group(&c, &part, 0, 0, NULL);
    /* Only a group's own members need agree on its shape. */
    int32_t rows[2] = {dla_grid_rows(made), -dla_grid_rows(made)};
    dlai_comm_allreduce(part.all, REDUCE_MAX, DLA_I32, rows, 2);
    if (rows[0] != -rows[1] && -rows[1] > 0)
        REFUSE(&c, "DLA_GRID differs between ranks");
    if (!made)
        dlai_group_disconnect(&part);
    return finish(&c, made, grid);
}

dla_status dla_grid_duplicate(dla_grid *original, dla_grid **grid) {
    call c;
    int rows = dla_grid_rows(original), cols = dla_grid_cols(original);
    int *map = NULL;
    if (dlai_call_begin(&c, __func__, original) && dlai_check_pointer(&c, "grid", grid) && original->ranks)
        map = dlai_call_scratch(&c, grid_positions(original), sizeof *map);
    share_shape(&c, original);
    if (!dlai_call_agree(&c))
        return finish(&c, NULL, grid);
    for (int i = 0; map && i < rows * cols; i++)
        map[i] = grid_rank_at(original, i % rows, i / rows);
    group twin = split_group(&c, original->group, 0);
    dlai_comm_check(&c.failure);
    dla_grid *made = prepare_with_group(&c, &twin, rows, cols, map);
    for (direction over = OVER_ROWS; made && over <= OVER_COLS; over++)
        made->broadcast_methods[over] = original->broadcast_methods[over];
    if (!made)
        dlai_group_disconnect(&twin);
    return finish(&c, made, grid);
}

dla_status dlai_grid_adopt(const char *name, comm programs, int rows, int cols, bool mapped, const int *map,
                           dla_grid **grid) {
    call c;
    dlai_call_begin_local(&c, name);
    comm greeted = dlai_call_claim(&c, NULL) ? dlai_greet(&c.failure, programs) : comm_alone();
    if (!call_ok(&c))
        return finish(&c, NULL, grid);
    group connected = {0};
    dlai_group_connect(&c.failure, &connected, greeted);
    c.comm = connected.all;
    if (mapped && dlai_check_pointer(&c, "map", map) && (rows <= 0 || cols <= 0))
        REFUSE(&c, "a map needs a positive shape, not %d x %d", rows, cols);
    dlai_check_pointer(&c, "grid", grid);
    dla_grid *made = prepare_with_group(&c, &connected, rows, cols, map);
    share_shape(&c, made);
    dla_status status = finish(&c, made, grid);
    if (!made)
        dlai_group_disconnect(&connected);
    dlai_comm_free(&greeted);
    return status;
}
