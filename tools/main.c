/* dla and dla-serial: the same objects on the two libraries. */
#include "front.h"
#include "launcher.h"
#include "matrices.h"
#include "paths.h"
#include "report.h"

#include <dla/spawn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A job that a launcher has started short of ranks spawns the rest. The last dla_finalize() releases them. */
static dla_grid *all_ranks(invocation *in, bool has_front) {
    if (is_copy)
        return dla_spawned_grid();
    dla_grid *all = dla_world();
    int running = dla_grid_size(all);
    if (in->ranks > 0 && in->ranks < running)
        give_up(in, EXIT_USAGE, "--ranks is %d, but %d are running already", (int)in->ranks, running);
    else if (in->ranks > running && has_front)
        give_up(in, EXIT_USAGE, "the launcher does not belong to the MPI that dla is linked with");
    else if (in->ranks > running)
        succeeded(in, dla_grid_spawn(all, (int)in->ranks - running, flag_value(in, "hosts"), &all));
    return in->exit_status == 0 ? all : NULL;
}

/* The world is already placed by hosts. */
static bool arrange(invocation *in, dla_grid *all) {
    if (in->grid_rows || in->grid_cols)
        return succeeded(in, dla_grid_create(all, in->grid_rows, in->grid_cols, &in->grid));
    in->grid = all;
    return true;
}

static void run_command(invocation *in, bool has_front) {
    if (!is_copy && !accept_review(in))
        return;
    bool needs_grid = !in->command->any_grid;
    dla_grid *all = needs_grid ? all_ranks(in, has_front) : NULL;
    show_progress(in);
    if (!needs_grid || (all && arrange(in, all) && watch_device(in) && check_paths(in)))
        in->command->run(in);
    destroy_matrices();
    dla_grid_destroy(in->grid);
}

static void finish_report(invocation *in) {
    print_report(in);
    if (fflush(stdout) != 0)
        give_up(in, EXIT_USAGE, "cannot print the report: %s", strerror(errno));
    json_decref(in->report);
    free(in->printed_result);
}

/* MPI takes a failure for a crash, so a rank that need not show it exits with 0. */
static int run_as_rank(invocation *in, bool runs, bool has_front) {
    dla_status started = dla_init(NULL, NULL);
    is_copy = dla_spawned_grid() != NULL;
    start_printing(in);
    bool is_first = is_printer();
    if (is_first)
        tell_front((front_record){.first_rank = getpid()});
    if (succeeded(in, started) && runs)
        run_command(in, has_front);
    else if (!runs && is_first)
        print_usage(in);
    finish_report(in);
    dla_finalize();
    bool is_told = is_first ? tell_front((front_record){0, true, in->exit_status}) : has_front || is_copy;
    return is_told ? 0 : in->exit_status;
}

int main(int argc, char **argv) {
    bool has_front = join_front();
    invocation in = {.report = json_object()};
    bool runs = parse_arguments(&in, argc, argv);
    bool is_sound = runs && review_paths(&in);
    if (in.command && in.command->measures_machine)
        unsetenv("DLA_MACHINE");
    if (!is_sound)
        unsetenv("DLA_TRACE"); /* whose file may be an input */
    if (!is_sound || !needs_launcher(&in))
        return run_as_rank(&in, runs, has_front);
    start_printing(&in);
    int status = launch(&in, argc, argv);
    finish_report(&in);
    return status;
}
