#include "ops/condensed/choice.h"

#include "dist/handles/subgrid.h"
#include "dist/move/model.h"

enum { CACHE_BYTES = 8 << 20, SMALL_BRICK_BYTES = 1 << 20, LONGEST_TURN = 32 };

/* An entry of a brick is received, passed on, and read from beyond the caches. */
static const double GATHERING = 5;

/* dla's own kernels have one thread, however many the BLAS has. */
static double own_multiply_add(const prices *p, dla_type type) {
    return fmax(p->multiply_add, p->copy * (type_is_complex(type) ? 2 : 1) / 18);
}

/* Long turns save traffic, and short ones let the next rank start sooner. */
chase_choice dlai_choose_chase(const dla_grid *grid, int64_t n, int64_t width) {
    int ranks = ranks_for(grid, n / QUAD / 4);
    int64_t turn =
        max64(ranks < 64 ? 2 : 1, min64(LONGEST_TURN / QUAD, n / (2 * width * ranks * QUAD))) * QUAD;
    return (chase_choice){ranks, dlai_tuning.whim ? QUAD * (int64_t)(1 + dlai_tuning.whim % 3) : turn};
}

static double chase_seconds(const dla_grid *grid, reduction_shape s, int64_t width) {
    chase_choice how = dlai_choose_chase(grid, s.cols, width);
    prices p = dlai_subgrid_prices(&grid->group->cluster, 1, how.ranks, s.type);
    double n = (double)s.cols, b = (double)width, turn = (double)how.turn;
    double step = (s.bidiagonal ? 4 : 3.3) * 6 * b * b * own_multiply_add(&p, s.type);
    double message = message_seconds(p.all, 4 * b * b), steps = n * n / (2 * b);
    return fmax(steps * (step + message / (2 * turn)) / how.ranks,
                n / turn * (turn * (turn / 2 + 2.5) * step + message));
}

/* Of N blocks of rows, (N - |t|) / 2 pairs have a brick at time t, and the process rows take them in rounds.
 */
static double brick_seconds(const dla_grid *grid, dla_type type, int64_t n, int64_t width, int64_t vectors,
                            brick_choice how) {
    prices p = dlai_subgrid_prices(&grid->group->cluster, how.rows, how.cols, type);
    double order = (double)how.order, blocks = (double)ceil_div(n, how.order);
    int64_t quads = round_up(how.order / QUAD, how.cols) * (how.order / width);
    double entries = (double)(quads * quad_entries(width));
    double share = (double)n * (double)n / grid_positions(grid);
    bool uneven = 2 * how.rows * how.cols <= grid_positions(grid) || (how.rows > 1 && blocks < 4 * how.rows);
    if (uneven && share * p.bytes > SMALL_BRICK_BYTES)
        return INFINITY; /* some would hold far more than their share of the quads */
    if (entries > share / 4 && entries * p.bytes > SMALL_BRICK_BYTES && how.order > 2 * width * QUAD)
        return INFINITY;
    double strip = (type_is_complex(type) ? 64 : STRIP_BYTES) / p.bytes;
    double cols = (double)ceil_div(vectors, how.cols) + strip / 2;
    double round = 2.2 * order * order * cols * own_multiply_add(&p, type) + order * cols * p.copy +
                   tree_seconds(p.over[OVER_COLS], 0) +
                   GATHERING * message_seconds(p.over[OVER_COLS], entries) +
                   message_seconds(p.over[OVER_ROWS], order * cols);
    double rounds = blocks * blocks / (2 * how.rows) + blocks * (1 - 0.5 / how.rows);
    return rounds * round + dlai_transfer_seconds(
                                &p, (double)n * ((double)n / 2 + 2 * (double)vectors) / (how.rows * how.cols),
                                2 * how.rows * how.cols + blocks);
}

brick_choice dlai_choose_bricks(const dla_grid *grid, dla_type type, int64_t n, int64_t width,
                                int64_t vectors) {
    int ranks = grid_positions(grid);
    int64_t unit = width * QUAD / common_divisor(width, QUAD);
    brick_choice best = {1, 1, unit, INFINITY};
    double least = INFINITY;
    for (int rows = 1; rows <= ranks; rows++) {
        for (int cols = 1; ranks % rows == 0 && cols < 2 * (ranks / rows); cols *= 2) {
            for (int64_t order = unit; order < n + unit; order *= 2) {
                brick_choice next = {rows, (int)min64(cols, ranks / rows), .order = order};
                next.seconds = brick_seconds(grid, type, n, width, vectors, next);
                double weight = dlai_weigh_choice(next.seconds, (order * ranks + rows) * ranks + cols);
                best = weight < least ? next : best;
                least = fmin(least, weight);
            }
        }
    }
    return best;
}

/* A pass over the matrix for each column, which a host's ranks slow down for each other once it has left the
 * caches. */
static double one_stage_seconds(const cluster *k, reduction_shape s, int ranks) {
    prices p = dlai_subgrid_prices(k, 1, ranks, s.type);
    double n = (double)s.cols, length = (double)s.rows - n / 2;
    double read = s.bidiagonal ? n * n * ((double)s.rows / 2 - n / 6) : n * n * n / 6;
    bool cached = 3 * read / n / ranks * p.bytes < CACHE_BYTES;
    double waiting = 0.35 * p.copy * (cached ? 0 : fmin(6, fmax(1, p.all.together / 4.0)));
    double pass = fmax(waiting, 5 * own_multiply_add(&p, s.type)) + 2.3 * p.multiply_add;
    double vectors = s.bidiagonal ? 3 : 2;
    return read / ranks * pass +
           n * (2 * tree_seconds(p.all, vectors * length) + 9 * vectors * length * p.copy);
}

/* Panels at their mean length. */
static double first_stage_seconds(const cluster *k, reduction_shape s, reduction_choice how) {
    prices p = dlai_subgrid_prices(k, how.rows, how.cols, s.type);
    double n = (double)s.cols, b = (double)how.width, seconds = 0;
    for (direction down = OVER_ROWS; down <= (s.bidiagonal ? OVER_COLS : OVER_ROWS); down++) {
        double lengths[] = {((double)s.rows - 0.42 * n) / how.rows + b / 2, 0.58 * n / how.cols + b / 2};
        double rows = lengths[down], cols = lengths[!down];
        wire column = p.over[down], row = p.over[!down];
        seconds += (40 * b + (s.bidiagonal ? 3 : 8) * rows) * b * b * p.multiply_add +
                   2 * tree_seconds(column, 2 * b * b) + product_seconds(&p, rows, b, cols) +
                   product_seconds(&p, rows, cols, b) + (s.bidiagonal ? 1 : 2) * tree_seconds(row, rows * b) +
                   (s.bidiagonal ? 1 : 3) * tree_seconds(column, cols * b);
    }
    return seconds * n / b;
}

static double seconds_of(const dla_grid *grid, reduction_shape s, reduction_choice how) {
    const cluster *k = &grid->group->cluster;
    if (how.width)
        return first_stage_seconds(k, s, how);
    if (how.cols > 1)
        return one_stage_seconds(k, s, how.cols);
    /* LAPACK's passes are slower, and its eigensolver does the rest on that one rank too. */
    double rest = s.bidiagonal || s.vectors < s.cols
                      ? 0
                      : 2.3 * pow((double)s.cols, 3) * (1 - 1.0 / grid_positions(grid));
    return 1.5 * one_stage_seconds(k, s, 1) + rest * dlai_subgrid_prices(k, 1, 1, s.type).multiply_add;
}

static double second_stage_seconds(const dla_grid *grid, reduction_shape s, int64_t width) {
    double back = s.vectors ? dlai_choose_bricks(grid, s.type, s.cols, width, s.vectors).seconds : 0;
    return chase_seconds(grid, s, width) + (1 + s.bidiagonal) * back;
}

/* In one stage a rank needs two blocks of columns, and LAPACK gets all that has fewer than four. */
reduction_choice dlai_choose_reduction(const dla_grid *grid, reduction_shape s) {
    int64_t unit = dlai_tuning.smallest_block, blocks = s.cols / (2 * unit);
    reduction_choice best = {1, 1, 0};
    double least = INFINITY;
    /* Each rank of the chase has room for the whole band, which should not outgrow its share. */
    int64_t widest = s.one_stage                                             ? 0
                     : chased_rows(2 * unit) * grid_positions(grid) < s.cols ? 2 * unit
                                                                             : unit;
    for (int64_t width = 0; width <= widest && blocks > 1; width += unit) {
        double rest = width ? second_stage_seconds(grid, s, width) : 0;
        for (int64_t worthwhile = 1; worthwhile < 2 * (int64_t)grid_positions(grid); worthwhile *= 2) {
            int ranks = ranks_for(grid, min64(worthwhile, width ? blocks * blocks : blocks));
            for (int rows = 1; rows <= (width ? ranks : 1); rows++) {
                reduction_choice next = {rows, ranks / rows, width};
                double seconds = ranks % rows ? INFINITY : rest + seconds_of(grid, s, next);
                seconds *=
                    rows == grid->procs[OVER_ROWS] && next.cols == grid->procs[OVER_COLS] ? WORTH_A_COPY : 1;
                seconds = dlai_weigh_choice(seconds, (width * ranks + rows) * grid_positions(grid) + ranks);
                best = seconds < least ? next : best;
                least = fmin(least, seconds);
            }
        }
    }
    return best;
}
