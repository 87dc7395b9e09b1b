#include "report.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 40 };

static const double QUIET_SECONDS = 1, BAR_SECONDS = 0.1, LINE_SECONDS = 2;

static double next_time;
static bool bar_is_shown;

void clear_progress(void) {
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = false;
}

static int draw_progress(void *context, const char *task, double fraction) {
    const invocation *in = context;
    if (fraction >= 1)
        clear_progress();
    if (strcmp(task, "resume") == 0)
        fprintf(stderr, "dla: resuming from column %" PRId64 " of the checkpoint\n", in->resumed_from);
    if (fraction >= 1 || dla_seconds() < next_time)
        return 0;
    bar_is_shown = isatty(STDERR_FILENO);
    next_time = dla_seconds() + (bar_is_shown ? BAR_SECONDS : LINE_SECONDS);
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < fraction * BAR_WIDTH ? '#' : '.';
    if (bar_is_shown)
        fprintf(stderr, "\r%-8s [%s] %3.0f%%", task, bar, 100 * fraction);
    else
        fprintf(stderr, "%s: %.0f%%\n", task, 100 * fraction);
    return 0;
}

void show_progress(invocation *in) {
    next_time = dla_seconds() + QUIET_SECONDS;
    if (is_printer())
        dla_set_progress(draw_progress, in);
}
