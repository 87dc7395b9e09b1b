/* A step of the pipeline takes the root of the sum of two squares: of the chain from one panel to the next,
 * and of the longer of a process's own work and its traffic. Local kernels are priced in multiply-adds for
 * each entry, as OpenBLAS runs them.
 */
#include "dist/move/factor_model.h"

#include "dist/handles/device.h"
#include "dist/handles/matrix.h"
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "dist/move/model.h"
#include <string.h>

enum { SAMPLES = 6, MOST_COLLECTED_ROWS = 1 << 15 };

typedef struct method_costs {
    double products;      /* in an update, where LU has 1 */
    double kernel[2];     /* a panel of w columns costs kernel[0] + kernel[1] w for each entry */
    int64_t batch_shares; /* joining costs width^2, so a batch is at most the local columns over this */
} method_costs;

static const method_costs COSTS[] = {[WORKLOAD_LU] = {1, {35, 0.5}, 4},
                                     [WORKLOAD_TOURNAMENT] = {1, {50, 1.2}, 4},
                                     [WORKLOAD_CHOLESKY] = {0.5, {14, 0.7}, 2},
                                     [WORKLOAD_QR] = {2, {150, 2}, 8},
                                     [WORKLOAD_PIVOTED] = {1, {100, 1}, INT32_MAX}};

/* A GPU's panels and updates are wider by these factors. */
enum { DEVICE_PANEL = 2, DEVICE_UPDATE = 4 };

static widths widths_of(view a, workload kind) {
    axis rows = a.rows, cols = a.cols;
    int64_t widest_panel = dlai_tuning.factor_panel * (a.on_device ? DEVICE_PANEL : 1),
            widest_update = dlai_tuning.update_width * (a.on_device ? DEVICE_UPDATE : 1);
    int64_t steps = min64(rows.length, cols.length);
    int64_t width = cols.procs > 1 && cols.block < cols.length ? cols.block
                    : a.on_device                              ? dlai_device_block(steps, steps, rows.procs)
                    : kind == WORKLOAD_QR                      ? dlai_preferred_block(cols.length, 2)
                                          : (kind == WORKLOAD_CHOLESKY ? min64(2, rows.procs) : 1) *
                                                dlai_preferred_block(steps, rows.procs);
    width = max64(1, min64(steps, ceil_div(width, ceil_div(width, widest_panel))));
    int64_t most = dlai_tuning.whim
                       ? widest_update
                       : min64(widest_update, axis_largest_count(cols) / COSTS[kind].batch_shares);
    most = kind == WORKLOAD_QR ? min64(most, widest_update / 2) : most; /* its T costs the most */
    int64_t panels = cols.procs > 1 && width == cols.block ? max64(1, most / width) : 1;
    return (widths){width, width * (panels > cols.procs ? panels / cols.procs * cols.procs : panels)};
}

double dlai_factor_flops(view a, workload kind) {
    return COSTS[kind].products * elimination_flops(a.rows.length, a.cols.length);
}

widths dlai_factor_widths(view a, workload kind, const progress_state *so_far) {
    widths most = widths_of(a, kind);
    return (widths){most.panel, so_far->deadline > 0 ? most.panel : most.batch};
}

static double kernel_seconds(const prices *p, workload kind, double rows, double w) {
    return rows * w * (COSTS[kind].kernel[0] + COSTS[kind].kernel[1] * w) * p->multiply_add;
}

/* What collecting adds to a panel's time for each of its rows, and what it saves on the elections. */
static double collecting_seconds(const prices *p, wire down, double w) {
    return (1 - 1.0 / down.members) *
               (kernel_seconds(p, WORKLOAD_LU, 1, w) + 2 * w * (down.entry + p->copy)) +
           w * p->copy;
}

static double electing_seconds(wire down, double w) {
    return 1.75 * w * tree_seconds(down, 2 * w);
}

int64_t dlai_collected_rows(view a, int64_t width) {
    prices p = dlai_prices(a.grid, a.type);
    wire down = p.over[a.rows.over];
    double rows = electing_seconds(down, (double)width) / collecting_seconds(&p, down, (double)width);
    return dlai_tuning.whim ? (int64_t)(dlai_tuning.whim % 64) : (int64_t)fmin(rows, MOST_COLLECTED_ROWS);
}

/* Beyond each process's work on its own rows. */
static double panel_seconds(const prices *p, workload kind, wire down, double rows, double w) {
    double squares = kernel_seconds(p, kind, w, w), trip = tree_seconds(down, w * w);
    switch (kind) {
    case WORKLOAD_LU:
        return fmin(electing_seconds(down, w), rows * collecting_seconds(p, down, w) +
                                                   (down.members - 1) * (down.rounds + 3) * down.latency);
    case WORKLOAD_TOURNAMENT:
        return down.rounds * squares + 4 * trip;
    case WORKLOAD_CHOLESKY:
        return trip;
    case WORKLOAD_QR:
        return (down.rounds + 2) * squares + 3 * trip;
    default:
        return 1.25 * w * tree_seconds(p->all, w);
    }
}

/* With m x n entries left. */
static double step_seconds(const prices *p, view a, workload kind, widths most, double m, double n) {
    wire down = p->over[a.rows.over], across = p->over[a.cols.over];
    double w = (double)most.panel, batch = (double)most.batch, products = COSTS[kind].products;
    double rows = fmin(m, m / down.members + (down.members > 1) * (double)a.rows.block / 2);
    double cols = fmin(n, n / across.members + (across.members > 1) * w / 2);
    double sent = across.members > 1 ? rows * w : 0,
           turned = down.members > 1 ? 2 * fmin(1, products) * cols * w : 0;
    double exchange = 2 * tree_seconds(down, (kind == WORKLOAD_CHOLESKY ? 1 : 2) * w * w);
    double own = kernel_seconds(p, kind, rows, w) +
                 (down.members > 1 || kind == WORKLOAD_PIVOTED ? panel_seconds(p, kind, down, m, w) : 0);
    double near = across.members > 1
                      ? fmax(1, products) * product_seconds(p, rows, w, w) + sent * p->copy + exchange
                      : 0;
    double joining =
        kind == WORKLOAD_CHOLESKY ? 0 : (batch / w - 1) * (exchange + tree_seconds(down, w * batch));
    double far = w / batch * (products * product_seconds(p, rows, cols, batch) + exchange + joining) +
                 turned * (p->copy + 2 * down.entry) + sent * p->copy;
    double critical = own + near + message_seconds(across, fmin(1.5, across.members - 1) * sent) +
                      sent * p->copy + (across.members > 1) * 4 * across.latency;
    if (kind == WORKLOAD_PIVOTED)
        return own + near + far;
    double narrowness = near - (across.members > 1) * fmax(1, products) * rows * w * w *
                                   p->multiply_add; /* the rest is in `far` */
    double work = far + (batch / w * narrowness + own) / across.members + message_seconds(across, 0);
    return hypot(critical * (1 - 1.0 / across.members),
                 fmax(work, sent * across.entry + turned * down.entry));
}

static double seconds_in_place(const prices *p, view a, workload kind) {
    double steps = (double)diagonal_length(a), total = 0;
    widths most = widths_of(a, kind);
    for (int i = 0; i < SAMPLES; i++) {
        double done = steps * (i + 0.5) / SAMPLES;
        total += step_seconds(p, a, kind, most, (double)a.rows.length - done, (double)a.cols.length - done);
    }
    return total / SAMPLES * steps / (double)most.panel;
}

/* A working layout; without processes, the original's. */
typedef struct layout_choice {
    int procs[2]; /* by direction */
    int64_t block;
    double seconds;
} layout_choice;

static view laid_out(view a, layout_choice choice) {
    a.rows = (axis){a.rows.length, choice.block, 0, choice.procs[a.rows.over], 0, a.rows.over};
    a.cols = (axis){a.cols.length, choice.block, 0, choice.procs[a.cols.over], 0, a.cols.over};
    return a;
}

/* A rank's traffic is its rows of the panels and its columns. It must stay near the least for so many ranks,
 * since a network may be much slower than the model knows. */
static bool is_too_flat(view a) {
    double m = (double)a.rows.length, n = (double)a.cols.length;
    double p = a.rows.procs, q = a.cols.procs, side = sqrt(p * q);
    double least = fmin(fmin(m, n), 2 * sqrt(m * n) * (side - 1) / (p * q));
    return (m * (q - 1) + n * (p - 1)) / (p * q) > 2.4 * least;
}

static double seconds_as_copy(view a, workload kind, const prices *in_place, layout_choice choice) {
    const cluster *k = &a.grid->group->cluster;
    view copy = laid_out(a, choice);
    prices p = dlai_subgrid_prices(k, choice.procs[OVER_ROWS], choice.procs[OVER_COLS], a.type);
    double panels = (double)(dlai_tuning.update_width + 4 * choice.block) *
                    (double)(axis_largest_count(copy.rows) + axis_largest_count(copy.cols));
    if (is_too_flat(copy) || !memory_allows(k, &p, largest_share(a) + largest_share(copy) + panels))
        return INFINITY;
    double seconds = seconds_in_place(&p, copy, kind) + 2 * dlai_copy_seconds(in_place, a, copy) +
                     tree_seconds(in_place->all, 0);
    return dlai_weigh_choice(seconds / WORTH_A_COPY,
                             (choice.procs[0] * 4096LL + choice.procs[1]) * 4096 + choice.block);
}

/* The best with about so many ranks. Shapes are few, so that a group gathers few subgrids. */
static layout_choice best_on(view a, workload kind, const prices *in_place, int ranks, bool all_of_them) {
    layout_choice best = {.seconds = INFINITY};
    int own_rows = a.grid->procs[OVER_ROWS];
    for (int rows = 1; rows <= ranks; rows = rows < own_rows && own_rows < 2 * rows ? own_rows
                                             : rows < ranks && ranks < 2 * rows     ? ranks
                                                                                    : 2 * rows) {
        for (int64_t size = 1; size <= 4 && (!all_of_them || ranks % rows == 0); size *= 2) {
            layout_choice choice = {{rows, ranks / rows}, .block = size * dlai_tuning.smallest_block};
            choice.seconds = seconds_as_copy(a, kind, in_place, choice);
            best = choice.seconds < best.seconds ? choice : best;
        }
    }
    return best;
}

/* Halves the ranks for as long as that helps. One rank is always tried, since it needs no messages. */
static layout_choice search(view a, workload kind, bool all_ranks) {
    prices p = dlai_prices(a.grid, a.type);
    layout_choice best = {.seconds = dlai_weigh_choice(seconds_in_place(&p, a, kind), 0)};
    double previous = INFINITY;
    for (int ranks = grid_positions(a.grid); ranks >= 1 && (!all_ranks || ranks == grid_positions(a.grid));) {
        layout_choice found = kind == WORKLOAD_PIVOTED && ranks > 1 ? (layout_choice){.seconds = INFINITY}
                                                                    : best_on(a, kind, &p, ranks, all_ranks);
        best = found.seconds < best.seconds ? found : best;
        ranks = ranks > 1 && found.seconds >= previous ? 1 : ranks / 2;
        previous = found.seconds;
    }
    return best;
}

/* A call asks several times, and a program repeats its calls. */
static layout_choice choose(view a, workload kind, bool all_ranks) {
    cluster *k = &a.grid->group->cluster;
    prices p = dlai_prices(a.grid, a.type);
    const int64_t question[] = {a.type,
                                kind,
                                all_ranks,
                                (int64_t)dlai_tuning.whim,
                                dlai_tuning.smallest_block,
                                a.rows.over,
                                a.rows.length,
                                a.rows.block,
                                a.rows.offset,
                                a.rows.procs,
                                a.cols.length,
                                a.cols.block,
                                a.cols.offset,
                                a.cols.procs,
                                p.over[OVER_ROWS].together,
                                p.over[OVER_COLS].together};
    _Static_assert(sizeof question <= sizeof k->question && sizeof(layout_choice) <= sizeof k->answer, "");
    layout_choice answer;
    if (memcmp(k->question, question, sizeof question) != 0) {
        answer = search(a, kind, all_ranks);
        memcpy(k->question, question, sizeof question);
        memcpy(k->answer, &answer, sizeof answer);
    }
    memcpy(&answer, k->answer, sizeof answer);
    return answer;
}

/* The prices are a CPU's. */
static bool is_open_to_choice(view a, workload kind) {
    return grid_positions(a.grid) > 1 && !view_is_empty(a) && !dlai_tuning.keeps_layouts &&
           (kind == WORKLOAD_PIVOTED || !DEVICE_SUITS(a.grid->group, dlai_factor_flops(a, kind), &a));
}

bool dlai_suits_one_rank(view a, workload kind) {
    if (!is_open_to_choice(a, kind))
        return false;
    if (view_has_one_holder(a) && max64(a.rows.length, a.cols.length) <= 4 * dlai_tuning.smallest_block)
        return true;
    layout_choice choice = choose(a, kind, false);
    return choice.procs[OVER_ROWS] * choice.procs[OVER_COLS] == 1;
}

relayout dlai_factor_layout(call *c, view original, workload kind, const progress_state *so_far) {
    if (!is_open_to_choice(original, kind))
        return relayout_of(c, original);
    layout_choice choice = choose(original, kind, false);
    bool idles = choice.block > 0 &&
                 choice.procs[OVER_ROWS] * choice.procs[OVER_COLS] < original.grid->group->all.size;
    if (idles && so_far->task && (so_far->deadline > 0 || !dlai_call_permits_idling(c)))
        choice = grid_positions(original.grid) < original.grid->group->all.size
                     ? (layout_choice){0}
                     : choose(original, kind, true);
    if (choice.block == 0 || !dlai_call_permits_copy(c))
        return (relayout){original, original, false};
    dla_grid *grid = dlai_subgrid(c, original.grid, choice.procs[OVER_ROWS], choice.procs[OVER_COLS]);
    dlai_subgrid_connect(c, grid);
    view stored = original.transposed ? view_transpose(original) : original;
    view copy = padded_scratch(c, stored.type, grid,
                               grid_axis(grid, stored.rows.over, stored.rows.length, choice.block, 0),
                               grid_axis(grid, stored.cols.over, stored.cols.length, choice.block, 0));
    return dlai_relayout_load(c,
                              (relayout){original, original.transposed ? view_transpose(copy) : copy, true});
}

int64_t dlai_factor_layout_store(call *c, relayout r, progress_state *so_far, int64_t failed) {
    int64_t state[] = {so_far->done, so_far->paused, failed};
    dlai_relayout_store(c, r);
    dlai_relayout_tell(c, r, RECORD(state));
    so_far->done = state[0];
    so_far->paused = state[1];
    return state[2];
}
