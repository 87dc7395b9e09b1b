/* Measures a machine for the cost model. Each figure is the best of several tries. */
#include "core/machine.h"
#include "dist/move/messages.h"
#include "io/shared_file.h"

enum { ORDER = 768, PRODUCTS = 4, SHORT_TRIPS = 200, LONG_TRIPS = 4 };

/* On all ranks at once, since they share caches and clocks. The slowest counts. */
static double measure_flops(const call *c, const block squares[3]) {
    double best = INFINITY;
    for (int i = 0; i < 3; i++)
        dlai_block_fill_random(squares[i], 0, 0, 1);
    for (int i = 0; i < PRODUCTS; i++) {
        double start = dla_seconds();
        dlai_block_gemm(1, squares[0], squares[1], 1, squares[2]);
        best = fmin(best, dla_seconds() - start);
    }
    return 2 * pow(ORDER, 3) / largest_of_all(c->comm, best);
}

/* Half of a trip from rank 0 to the partner and back. The answer is another block, which is not in a cache.
 */
static double one_way_seconds(comm all, int partner, block out, block back, int trips) {
    double best = INFINITY;
    for (int i = 0; i < trips; i++) {
        double start = dla_seconds();
        if (all.rank == 0) {
            send_block(all, partner, CHANNEL_PANELS, out);
            receive_block(all, partner, CHANNEL_PANELS, back);
        } else if (all.rank == partner) {
            receive_block(all, 0, CHANNEL_PANELS, out);
            send_block(all, 0, CHANNEL_PANELS, back);
        }
        best = fmin(best, (dla_seconds() - start) / 2);
    }
    return best;
}

/* With the first rank that is on rank 0's host, or that is not; zeros if there is none. Rank 0's result
 * counts. */
static link_speed measure_link(const call *c, bool same_host, const block squares[2]) {
    int partner = 1;
    while (partner < c->comm.size && (c->group->cluster.host_of[partner] == 0) != same_host)
        partner++;
    if (partner == c->comm.size)
        return (link_speed){0};
    double latency = one_way_seconds(c->comm, partner, block_reshape(squares[0], 1, 1),
                                     block_reshape(squares[1], 1, 1), SHORT_TRIPS);
    double whole = one_way_seconds(c->comm, partner, squares[0], squares[1], LONG_TRIPS);
    return (link_speed){latency, (double)block_bytes(squares[0]) / whole};
}

static void write_profile(failure *f, const char *path, machine m) {
    replacement output;
    if (dlai_replacement_open(f, &output, path, true) && !dlai_machine_print(output.descriptor, m))
        dlai_fail_to_write(f, path);
    dlai_replacement_close(f, &output);
}

/* A step. */
static void tune(call *c, const char *path) {
    RELEASE_ON_RETURN(c);
    block squares[3];
    for (int i = 0; i < 3; i++)
        squares[i] = block_scratch(c, DLA_F64, ORDER, ORDER);
    if (call_prepares(c))
        return;
    machine m = {.flops = measure_flops(c, squares)};
    m.host = measure_link(c, true, squares);
    m.network = measure_link(c, false, squares);
    if (c->comm.rank == 0)
        write_profile(&c->failure, path, m);
    dlai_call_agree(c);
}

dla_status dla_tune(dla_grid *grid, const char *path) {
    call c;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_path(&c, path) && c.comm.rank == 0)
        dlai_replacement_try(&c.failure, path);
    while (dlai_next_pass(&c))
        tune(&c, path);
    return dlai_call_end(&c);
}
