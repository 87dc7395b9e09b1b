/* dla and dla-serial: the same objects on the two libraries. */
#include "matrices.h"
#include "report.h"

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

static void run_command(invocation *in) {
    show_progress();
    if (in->command->any_grid ||
        succeeded(in, dla_grid_create(dla_world(), in->grid_rows, in->grid_cols, &in->grid)))
        in->command->run(in);
    destroy_matrices();
    dla_grid_destroy(in->grid);
}

int main(int argc, char **argv) {
    invocation in = {.report = json_object()};
    if (succeeded(&in, dla_init(&argc, &argv)) && parse_arguments(&in, argc, argv))
        run_command(&in);
    print_report(&in);
    if (fflush(stdout) != 0)
        give_up(&in, EXIT_USAGE, "cannot print the report: %s", strerror(errno));
    json_decref(in.report);
    dla_finalize();
    return in.exit_status;
}
