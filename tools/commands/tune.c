#include "report.h"

static void tune(invocation *in) {
    if (!succeeded(in, dla_tune(in->grid, in->operands[0])))
        return;
    report_count(in, "ranks", dla_grid_size(in->grid));
    report_text(in, "profile", in->operands[0]);
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {"tune",
                        "FILE",
                        "Measure this machine into a profile, for DLA_MACHINE.",
                        1,
                        1,
                        .writes_last_operand = true,
                        .measures_machine = true,
                        .run = tune};
    register_command(&c);
}
