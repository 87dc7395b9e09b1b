/* dla and dla-serial: the same objects on the two libraries. */
#include "matrices.h"
#include "report.h"

#include <dla/spawn.h>
#include <errno.h>
#include <string.h>

static command *commands;

void register_command(command *c) {
    command **link = &commands;
    while (*link && strcmp((*link)->name, c->name) < 0)
        link = &(*link)->next;
    c->next = *link;
    *link = c;
}

const command *first_command(void) {
    return commands;
}

/* The last dla_finalize() releases the copies. */
static dla_grid *all_ranks(invocation *in) {
    if (is_copy)
        return dla_spawned_grid();
    dla_grid *all = dla_world();
    int running = dla_grid_size(all);
    if (in->ranks > 0 && in->ranks < running)
        give_up(in, EXIT_USAGE, "--ranks is %d, but %d are running already", (int)in->ranks, running);
    else if (in->ranks > running)
        succeeded(in, dla_grid_spawn(all, (int)in->ranks - running, flag_value(in, "hosts"), &all));
    return in->exit_status == 0 ? all : NULL;
}

static void run_command(invocation *in) {
    dla_grid *all = in->command->any_grid ? NULL : all_ranks(in);
    show_progress(in);
    if (in->command->any_grid ||
        (all && succeeded(in, dla_grid_create(all, in->grid_rows, in->grid_cols, &in->grid))))
        in->command->run(in);
    destroy_matrices();
    dla_grid_destroy(in->grid);
}

int main(int argc, char **argv) {
    invocation in = {.report = json_object()};
    bool started = succeeded(&in, dla_init(&argc, &argv));
    is_copy = dla_spawned_grid() != NULL;
    if (started && parse_arguments(&in, argc, argv))
        run_command(&in);
    print_report(&in);
    if (fflush(stdout) != 0)
        give_up(&in, EXIT_USAGE, "cannot print the report: %s", strerror(errno));
    json_decref(in.report);
    dla_finalize();
    return is_copy ? 0 : in.exit_status; /* MPI takes a copy's failure for a crash */
}
