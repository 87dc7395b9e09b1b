/* The cost model's choice of a product's algorithm. */
#include "dist/move/spread.h"
#include "ops/blas/methods.h"

/* Between methods that move the same entries, these decide: against keeping in step, and more so against
 * panels that are large beside the operands. */
static const double LOCKSTEP_PENALTY = 1.1, MEMORY_PENALTY = 1.25;

typedef enum method { KEEPING_C, KEEPING_A, KEEPING_B, INNER, ROTATING, REPLICATED } method;

static double share(axis x) {
    return (double)axis_largest_count(x);
}

static double panels_in(int64_t length) {
    return (double)ceil_div(length, dlai_tuning.product_panel);
}

static double local_seconds(const prices *k, const masked_product *m, double rows, double cols,
                            double inner) {
    bool masked = m->of_a.kind != REGION_ALL || m->of_c.kind != REGION_ALL;
    double panels = panels_in((int64_t)inner + 1);
    return panels * product_seconds(k, rows, cols, inner / panels) / (masked ? 2 : 1);
}

/* To give each process the rows of `source` that match its rows of `target`. */
static double seconds_to_spread(const prices *k, view source, view target) {
    bool aligned = source.grid == target.grid && axis_aligned(source.rows, target.rows);
    if (aligned && source.cols.procs == 1)
        return 0;
    wire peers = k->over[other_direction(target.rows.over)];
    double entries = share(target.rows) * (double)source.cols.length, panels = panels_in(source.cols.length);
    double broadcasts = aligned ? fmax(panels, fmin(MAX_SEGMENTS * panels,
                                                    (double)ceil_div(source.cols.length, source.cols.block)))
                                : panels;
    double collecting =
        aligned ? 0
                : dlai_transfer_seconds(k, entries, panels * dlai_axis_partners(source.rows, target.rows));
    return collecting + (peers.members > 1) * (entries * (k->copy + peers.entry) +
                                               (broadcasts + panels * peers.rounds) * peers.latency);
}

static double seconds_keeping_c(const prices *k, const masked_product *m) {
    const product *p = &m->p;
    return local_seconds(k, m, share(p->c.rows), share(p->c.cols), (double)p->a.cols.length) +
           seconds_to_spread(k, p->a, p->c) +
           seconds_to_spread(k, view_transpose(p->b), view_transpose(p->c));
}

/* Partial sums cost double: they are added as well as sent, and no work hides them. */
static double seconds_keeping_a(const prices *k, const masked_product *m) {
    const product *p = &m->p;
    double n = (double)p->c.cols.length;
    if (m->of_c.kind != REGION_ALL || p->c.rows.length < p->c.cols.length)
        return INFINITY;
    double adding = dlai_transfer_seconds(k, 2 * share(p->a.rows) * n,
                                          panels_in(p->c.cols.length) * (p->a.cols.procs - 1));
    double penalty = 8 * fmin(n, (double)dlai_tuning.product_panel) > share(p->a.rows) ? MEMORY_PENALTY : 1;
    return penalty * (local_seconds(k, m, share(p->a.rows), n, share(p->a.cols)) +
                      seconds_to_spread(k, p->b, view_transpose(p->a)) + adding);
}

/* Each process holds a whole C, which must be small beside its share of A and B. */
static double seconds_inner(const prices *k, const masked_product *m) {
    const product *p = &m->p;
    double rows = (double)p->c.rows.length, cols = (double)p->c.cols.length,
           inner = (double)p->a.cols.length / k->all.members;
    if (8 * rows * cols > inner * (rows + cols))
        return INFINITY;
    double moved = columns_are_whole(p->a)                   ? cols
                   : columns_are_whole(view_transpose(p->b)) ? rows
                                                             : rows + cols;
    return LOCKSTEP_PENALTY *
           (local_seconds(k, m, rows, cols, inner) + dlai_transfer_seconds(k, moved * inner, k->all.members) +
            tree_seconds(k->all, rows * cols));
}

/* A piece would cross the network once for each rank of a host that needs it. */
static bool repeats_crossings(wire peers) {
    return peers.together > 1 && peers.together < peers.members;
}

/* A step takes as long as the largest class. Only the first pieces are waited for, unless the network is the
 * slower. */
static double seconds_rotating(const prices *k, const masked_product *m, const product *lined_up,
                               const bool copied[2]) {
    const product *p = &m->p;
    wire down = k->over[p->c.rows.over], across = k->over[p->c.cols.over];
    axis classes = lined_up->a.cols;
    classes.procs = down.members / (int)common_divisor(down.members, across.members) * across.members;
    double rows = share(p->c.rows), cols = share(p->c.cols), inner = share(classes) * classes.procs;
    double steps = panels_in(axis_largest_count(classes)) * classes.procs;
    double copies = copied[0] * largest_share(lined_up->a) + copied[1] * largest_share(lined_up->b);
    if (down.members == 1 || across.members == 1 || repeats_crossings(down) || repeats_crossings(across) ||
        !memory_allows(&p->c.grid->group->cluster, k,
                       largest_share(p->a) + largest_share(p->b) + rows * cols + copies +
                           4 * (rows + cols) * inner / steps))
        return INFINITY;
    double copying = (copied[0] ? dlai_copy_seconds(k, p->a, lined_up->a) : 0) +
                     (copied[1] ? dlai_copy_seconds(k, p->b, lined_up->b) : 0);
    double working = steps * (local_seconds(k, m, rows, cols, inner / steps) + down.latency + across.latency);
    double moving = inner * (rows * across.entry + cols * down.entry);
    return (copying + inner * (rows / across.members + cols / down.members) * k->copy + moving / steps +
            hypot(working, moving)) /
           (copies > 0 ? WORTH_A_COPY : 1);
}

/* Between an operand and a face of the lattice, which `copies` ranks each hold. */
static double seconds_to_face(const prices *k, view operand, axis rows, axis cols, int copies) {
    double senders = dlai_axis_partners(operand.rows, rows) * dlai_axis_partners(operand.cols, cols);
    double receivers =
        dlai_axis_partners(rows, operand.rows) * dlai_axis_partners(cols, operand.cols) * copies;
    double given = largest_share(operand) * copies, taken = share(rows) * share(cols);
    double abroad = 1 - 1.0 / k->all.members;
    return dlai_transfer_seconds(k, fmax(given, taken) * abroad, (senders + receivers) * abroad) +
           fmin(given, taken) * k->copy;
}

static double seconds_replicated(const prices *k, const product *p, lattice shape, bool within_memory) {
    axis rows = lattice_axis(p->c.rows, shape.rows), cols = lattice_axis(p->c.cols, shape.cols),
         inner = lattice_axis(p->a.cols, shape.layers);
    double held = largest_share(p->a) + largest_share(p->b) + largest_share(p->c) +
                  share(rows) * share(cols) + (share(rows) + share(cols)) * share(inner);
    if (within_memory && !memory_allows(&p->c.grid->group->cluster, k, held))
        return INFINITY;
    double seconds = product_seconds(k, share(rows), share(cols), share(inner)) +
                     seconds_to_face(k, p->a, rows, inner, shape.cols) +
                     seconds_to_face(k, p->b, inner, cols, shape.rows) +
                     seconds_to_face(k, p->c, rows, cols, shape.layers);
    return seconds / WORTH_A_COPY;
}

/* Parts of C are as square as halving makes them. */
static lattice lattice_of(const product *p, int ranks, int layers) {
    lattice shape = {1, ranks / layers, layers};
    while (shape.cols > 1 &&
           (double)p->c.rows.length * shape.cols > 2 * (double)p->c.cols.length * shape.rows) {
        shape.rows *= 2;
        shape.cols /= 2;
    }
    return shape;
}

typedef struct choice {
    method method;
    lattice shape;
    double seconds;
} choice;

static void consider(choice *best, method which, lattice shape, double seconds) {
    int64_t key = (((int64_t)which * 64 + shape.rows) * 64 + shape.cols) * 64 + shape.layers;
    seconds = dlai_weigh_choice(seconds, key);
    if (seconds < best->seconds)
        *best = (choice){which, shape, seconds};
}

/* On ever fewer ranks, until their arithmetic alone takes longer than the best so far. Asked for by name, it
 * has several layers and takes what memory it needs. */
static void consider_lattices(choice *best, const prices *k, const product *p, bool by_name) {
    double arithmetic =
        k->multiply_add * (double)p->c.rows.length * (double)p->c.cols.length * (double)p->a.cols.length;
    double copying = 2 * k->copy * (largest_share(p->a) + largest_share(p->b) + largest_share(p->c));
    for (int ranks = k->all.members; ranks > by_name && arithmetic / ranks + copying < best->seconds;
         ranks /= 2) {
        for (int layers = 1 + by_name;
             layers <= ranks && (layers == 1 + by_name || (int64_t)layers * layers <= 2LL * ranks ||
                                 p->a.cols.length > p->c.rows.length);
             layers *= 2) {
            lattice shape = lattice_of(p, ranks, layers);
            consider(best, REPLICATED, shape, seconds_replicated(k, p, shape, !by_name));
        }
    }
}

static choice cheapest(call *c, const masked_product *m, const masked_product *transposed) {
    const product *p = &m->p;
    prices k = dlai_prices(p->c.grid, p->c.type);
    choice best = {KEEPING_C, .seconds = INFINITY};
    if (m->algorithm == DLA_ALGORITHM_REPLICATED) {
        consider_lattices(&best, &k, p, true);
        return best;
    }
    consider(&best, KEEPING_C, (lattice){0}, seconds_keeping_c(&k, m));
    consider(&best, KEEPING_A, (lattice){0}, seconds_keeping_a(&k, m));
    if (m->of_a.kind != REGION_ALL)
        return best;
    consider(&best, INNER, (lattice){0}, seconds_inner(&k, m));
    consider(&best, KEEPING_B, (lattice){0}, seconds_keeping_a(&k, transposed));
    choice frugal = best;
    bool copied[2];
    product lined_up = dlai_lined_up(p, copied);
    consider(&best, ROTATING, (lattice){0}, seconds_rotating(&k, m, &lined_up, copied));
    if (m->of_c.kind == REGION_ALL && !p->c.transposed && !p->c.on_device && !(dlai_tuning.whim & 3))
        consider_lattices(&best, &k, p, false);
    return best.method == frugal.method || dlai_call_permits_copy(c) ? best : frugal;
}

static bool is_replicated(view v) {
    return v.rows.procs * v.cols.procs < grid_positions(v.grid);
}

void dlai_product_distributed(call *c, const masked_product *m) {
    const product *p = &m->p;
    if (m->algorithm == DLA_ALGORITHM_FOX) {
        dlai_product_fox(c, p);
        return;
    }
    masked_product transposed = masked_product_transpose(m);
    bool summa = m->algorithm == DLA_ALGORITHM_SUMMA || is_replicated(p->a) || is_replicated(p->b) ||
                 is_replicated(p->c);
    choice best = summa ? (choice){.method = KEEPING_C} : cheapest(c, m, &transposed);
    if (best.method == KEEPING_C)
        dlai_product_keeping_c(c, !summa && m->b_mirrors_a && p->c.cols.procs == 1 ? &transposed : m);
    else if (best.method == INNER)
        dlai_product_inner(c, m);
    else if (best.method == ROTATING)
        dlai_product_rotating(c, m);
    else if (best.method == REPLICATED)
        dlai_product_replicated(c, p, best.shape);
    else
        dlai_product_keeping_a(c, best.method == KEEPING_A ? m : &transposed);
}
