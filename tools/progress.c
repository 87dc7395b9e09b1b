#include "report.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 40 };

static const double QUIET_SECONDS = 1, BAR_SECONDS = 0.1, LINE_SECONDS = 2;

static double next_time;
static bool bar_is_shown;
static atomic_bool stopping;

void clear_progress(void) {
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = false;
}

void tell_progress(invocation *in, const char *task, double fraction) {
    if (!is_printer())
        return;
    bool is_quiet = flag_value(in, "quiet");
    if (fraction >= 1)
        clear_progress();
    if (strcmp(task, "resume") == 0 && !is_quiet)
        fprintf(stderr, "dla: resuming from column %" PRId64 " of the checkpoint\n", in->resumed_from);
    if (strcmp(task, "warning") == 0)
        warn(in, dla_file_warning());
    if (is_quiet || fraction >= 1 || dla_seconds() < next_time)
        return;
    bar_is_shown = isatty(STDERR_FILENO);
    next_time = dla_seconds() + (bar_is_shown ? BAR_SECONDS : LINE_SECONDS);
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < fraction * BAR_WIDTH ? '#' : '.';
    if (bar_is_shown)
        fprintf(stderr, "\r%-8s [%s] %3.0f%%", task, bar, 100 * fraction);
    else
        fprintf(stderr, "%s: %.0f%%\n", task, 100 * fraction);
}

static int follow_progress(void *context, const char *task, double fraction) {
    tell_progress(context, task, fraction);
    return stopping;
}

void show_progress(invocation *in) {
    next_time = dla_seconds() + QUIET_SECONDS;
    dla_set_progress(follow_progress, in);
}

static void note_signal(int number) {
    (void)number;
    stopping = true;
}

/* A limit on a file's size then fails the checkpoint as a full disk does, and not the process. */
void stop_on_signal(invocation *in) {
    dla_set_progress(follow_progress, in);
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    signal(SIGXFSZ, SIG_IGN);
}
