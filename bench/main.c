/* Times dla beside its peers, by the method in docs/performance.md. */
#include "bench.h"

#include <cblas.h>
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 256, MAX_SETUPS = 64, FINALISTS = 2, LIMIT_ORDER = 2500 };

static const char USAGE[] = "Usage: dla-bench [OPTION...] [ROW...]\n"
                            "Runs the rows that match the shell patterns, or all.\n\n"
                            "  --list       print the rows' names\n"
                            "  --size N     scale each row so that its largest dimension is N\n"
                            "  --inner K    give products this inner dimension\n"
                            "  --types SDCZ run the rows that have them in these precisions, such as sz\n"
                            "  --rounds N   take the best of N (5)\n"
                            "  --rows P     give dla so many process rows instead of its default grid\n"
                            "  --block N    give dla this block size instead of its default\n"
                            "  --traffic    also print the most MB that a rank of dla sends and receives\n"
                            "  --alone      leave out the peer and the limit, for profiling\n"
                            "  --peer       with --alone, --rows and --block: time the peer in dla's place\n";

static const double BRIEF_SECONDS = 0.02, CLOSE = 1.2;
static const char TYPE_LETTERS[] = "sdcz";

static const row *rows[MAX_ROWS];
static int row_count;
static struct {
    int64_t size, inner, rounds, rows, block;
    const char *types;
    bool alone, peer, list;
} options = {.rounds = 5};

/* One side of a comparison with its grid and block, and its best so far. */
typedef struct setup {
    trial trial;
    timing best;
} setup;

void register_rows(const row *added, size_t count) {
    for (size_t i = 0; i < count && row_count < MAX_ROWS; i++)
        rows[row_count++] = &added[i];
}

/* The rate of all ranks running a large local product at once. */
static double measure_limit(void) {
    size_t elements = (size_t)LIMIT_ORDER * LIMIT_ORDER;
    double *data = malloc(3 * elements * sizeof *data);
    if (!data)
        return NAN;
    for (size_t i = 0; i < 3 * elements; i++)
        data[i] = 1.0 / (double)(1 + i % 97);
    must(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    double start = dla_seconds();
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, LIMIT_ORDER, LIMIT_ORDER, LIMIT_ORDER, 1, data,
                LIMIT_ORDER, data + elements, LIMIT_ORDER, 1, data + 2 * elements, LIMIT_ORDER);
    double seconds = dla_seconds() - start;
    must(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_F64, &seconds, 1));
    free(data);
    return 2 * pow(LIMIT_ORDER, 3) * dla_grid_size(dla_world()) / seconds;
}

static int64_t scaled(const row *r, int64_t size) {
    double largest = fmax((double)r->m, fmax((double)r->n, (double)r->k));
    return options.size ? (int64_t)ceil((double)size * (double)options.size / largest) : size;
}

static setup make_setup(const row *r, bool is_peer, int grid_rows, int64_t block) {
    setup s = {{r, is_peer, scaled(r, r->m), scaled(r, r->n), options.inner ? options.inner : scaled(r, r->k),
                .layout = {.block_rows = block, .block_cols = block}},
               {.seconds = INFINITY}};
    s.trial.grid = dla_world();
    if (grid_rows > 0)
        must(dla_grid_create(dla_world(), grid_rows, 0, &s.trial.grid));
    return s;
}

static void run_once(setup *s) {
    bool is_first = isinf(s->best.seconds);
    timing latest = run_trial(s->trial, is_first && !s->trial.is_peer);
    latest.peak_ratio = is_first ? latest.peak_ratio : s->best.peak_ratio;
    latest.seconds = fmin(latest.seconds, s->best.seconds);
    s->best = latest;
}

static int by_time(const void *a, const void *b) {
    double difference = ((const setup *)a)->best.seconds - ((const setup *)b)->best.seconds;
    return (difference > 0) - (difference < 0);
}

static int list_peers(const row *r, setup *peers) {
    int count = 0;
    int size = dla_grid_size(dla_world());
    if (r->peer_has_no_layout)
        peers[count++] = make_setup(r, true, r->grid_rows, 0);
    for (int grid_rows = 1; grid_rows <= size && !r->peer_has_no_layout; grid_rows++)
        for (int64_t block = 32; block <= (r->largest_block ? r->largest_block : 256) && count < MAX_SETUPS;
             block *= 2)
            if (size % grid_rows == 0 && (r->grid_rows == 0 || r->grid_rows == grid_rows))
                peers[count++] = make_setup(r, true, grid_rows, block);
    return count;
}

static char letter_of(dla_type type) {
    return TYPE_LETTERS[type - DLA_F32];
}

static void print_peer(const setup *peer) {
    const row *r = peer->trial.row;
    for (const char *letter = r->peer_name; *letter; letter++)
        putchar(*letter == '?' ? letter_of(r->type) : *letter);
    printf(" %.4g s", peer->best.seconds);
    if (!r->peer_has_no_layout)
        printf(" (%dx%d, block %d)", dla_grid_rows(peer->trial.grid), dla_grid_cols(peer->trial.grid),
               (int)peer->trial.layout.block_rows);
}

static void print_result(const setup *ours, const setup *peer, double limit) {
    const row *r = ours->trial.row;
    double rate = ours->best.flops / ours->best.seconds;
    printf("%-22s %c %9.4g s", r->name, letter_of(r->type), ours->best.seconds);
    if (rate > 0)
        printf(" %6.1f GFLOP/s", rate / 1e9);
    if (rate > 0 && limit > 0)
        printf(" %3.0f%% of %.0f", 100 * rate / limit, limit / 1e9);
    if (isfinite(ours->best.peak_ratio))
        printf("  memory %.2f", ours->best.peak_ratio);
    if (ours->best.bytes > 0)
        printf("  traffic %.3g MB", ours->best.bytes / 1e6);
    if (peer) {
        printf("  ratio %.2f  ", peer->best.seconds / ours->best.seconds);
        print_peer(peer);
    }
    putchar('\n');
    fflush(stdout);
}

/* The peer's setups run once each. After that the best one goes on, with the runner-up if that is close, and
 * with all that are too brief for one run to rank them. */
static bool contends(const setup *sorted, int place, int round) {
    double seconds = sorted[place].best.seconds;
    return round == 0 || seconds < BRIEF_SECONDS ||
           (place < FINALISTS && seconds <= CLOSE * sorted[0].best.seconds);
}

static void compare(const row *r) {
    static setup peers[MAX_SETUPS];
    setup ours = make_setup(r, options.peer, r->grid_rows ? r->grid_rows : (int)options.rows, options.block);
    int count = options.alone ? 0 : list_peers(r, peers);
    double limit = 0;
    for (int round = 0; round < options.rounds; round++) {
        run_once(&ours);
        for (int i = 0; i < count && contends(peers, i, round); i++) {
            if (i > 0 && ours.best.seconds < BRIEF_SECONDS)
                run_once(&ours);
            run_once(&peers[i]);
        }
        qsort(peers, (size_t)count, sizeof *peers, by_time);
        if (r->flops && !options.alone && !options.types && !r->is_on_gpu)
            limit = fmax(limit, measure_limit());
    }
    if (dla_grid_rank(dla_world()) == 0)
        print_result(&ours, count ? peers : NULL, limit);
    dla_grid_destroy(ours.trial.grid);
    for (int i = 0; i < count; i++)
        dla_grid_destroy(peers[i].trial.grid);
}

static void compare_types(const row *r) {
    row typed = *r;
    for (const char *letter = options.types; *letter; letter++) {
        typed.type = (dla_type)(DLA_F32 + (strchr(TYPE_LETTERS, *letter) - TYPE_LETTERS));
        compare(&typed);
    }
}

static bool parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {"size", 1, NULL, 's'},  {"rounds", 1, NULL, 'r'}, {"types", 1, NULL, 't'}, {"block", 1, NULL, 'b'},
        {"inner", 1, NULL, 'k'}, {"rows", 1, NULL, 'p'},   {"peer", 0, NULL, 'P'},  {"traffic", 0, NULL, 'T'},
        {"alone", 0, NULL, 'a'}, {"list", 0, NULL, 'l'},   {"help", 0, NULL, '?'},  {0}};
    for (int found; (found = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        int64_t *number = found == 's'   ? &options.size
                          : found == 'r' ? &options.rounds
                          : found == 'b' ? &options.block
                          : found == 'k' ? &options.inner
                          : found == 'p' ? &options.rows
                                         : NULL;
        if (found == '?' || (number && (*number = strtoll(optarg, NULL, 10)) < 1))
            return false;
        options.types = found == 't' ? optarg : options.types;
        if (found == 'T')
            dla_counters_enable(true);
        options.peer = options.peer || found == 'P';
        options.alone = options.alone || found == 'a';
        options.list = options.list || found == 'l';
    }
    return (!options.types || strspn(options.types, TYPE_LETTERS) == strlen(options.types)) &&
           (!options.peer || (options.alone && options.rows && options.block));
}

static bool is_chosen(const row *r, int count, char **patterns) {
    if (r->grid_rows > dla_grid_size(dla_world()) || (options.types && !r->any_type))
        return false;
    for (int i = 0; i < count; i++)
        if (fnmatch(patterns[i], r->name, 0) == 0)
            return true;
    return count == 0;
}

int main(int argc, char **argv) {
    must(dla_init(&argc, &argv));
    note_idle_memory();
    bool prints = dla_grid_rank(dla_world()) == 0;
    bool understood = parse_options(argc, argv);
    int chosen = 0;
    for (int i = 0; understood && i < row_count; i++) {
        if (!is_chosen(rows[i], argc - optind, argv + optind))
            continue;
        chosen++;
        if (!options.list)
            (options.types ? compare_types : compare)(rows[i]);
        else if (prints)
            puts(rows[i]->name);
    }
    if (chosen == 0 && prints)
        fputs(USAGE, stderr);
    must(dla_finalize());
    return chosen ? EXIT_SUCCESS : 2;
}
