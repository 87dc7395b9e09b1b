#include "launcher.h"

#include "front.h"
#include "report.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct words {
    char **list; /* ends with NULL */
    size_t count;
    bool failed;
} words;

/* A launcher tells its processes their ranks through one of these. */
bool needs_launcher(const invocation *in) {
    static const char *const marks[] = {FRONT_VARIABLE, "PMIX_RANK", "PMI_RANK", "PMI_ID",
                                        "OMPI_COMM_WORLD_RANK"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (getenv(marks[i]))
            return false;
    return in->ranks > 1 && !in->command->any_grid && strcmp(dla_backend(), "mpi") == 0;
}

static void add(words *w, const char *word) {
    char **longer = w->failed ? NULL : reallocarray(w->list, w->count + 2, sizeof *longer);
    w->list = longer ? longer : w->list;
    w->failed = !longer || !(longer[w->count] = strdup(word));
    if (!w->failed)
        longer[++w->count] = NULL;
}

static void free_words(words *w) {
    for (size_t i = 0; i < w->count; i++)
        free(w->list[i]);
    free(w->list);
}

/* Rank 0 stays on this host, and the others are shared out evenly. */
static void add_hosts(invocation *in, words *w, const char *list) {
    char *hosts = strdup(list), *slots = NULL;
    size_t bytes;
    FILE *out = hosts ? open_memstream(&slots, &bytes) : NULL;
    int64_t left = 1, missing = in->ranks - 1;
    for (const char *letter = list; *letter; letter++)
        left += *letter == ',';
    if (out)
        fputs("localhost:1", out);
    for (char *rest = hosts, *host; out && left > 0 && (host = strsep(&rest, ",")); left--) {
        if (!*host || *host == '-' || strlen(host) > HOST_NAME_MAX || strpbrk(host, " \t\n:"))
            give_up(in, EXIT_USAGE, "\"%.80s\" is not a host name", host);
        int64_t share = (missing + left - 1) / left;
        if (share > 0)
            fprintf(out, ",%s:%d", host, (int)share);
        missing -= share;
    }
    w->failed = !out || fclose(out) != 0 || w->failed;
    add(w, "-host");
    add(w, slots);
    free(hosts);
    free(slots);
}

static void add_variable(words *w, const char *name) {
    const char *value = getenv(name);
    char *setting;
    if (value && asprintf(&setting, "%s=%s", name, value) > 0) {
        add(w, setting);
        free(setting);
    }
}

/* Launchers have no common way to set a variable on other hosts. The shell is there for a path with "=". */
static void add_program(words *w) {
    static const char *const passed[] = {FRONT_VARIABLE, "DLA_GRID", "DLA_BLOCK", "DLA_DEVICE"};
    add(w, "/usr/bin/env");
    for (size_t i = 0; i < sizeof passed / sizeof *passed; i++)
        add_variable(w, passed[i]);
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "libdla_cuda"))
        add_variable(w, "LD_PRELOAD");
    char program[PATH_MAX] = "";
    w->failed = w->failed || readlink("/proc/self/exe", program, sizeof program - 1) < 0;
    add(w, "/bin/sh");
    add(w, "-c");
    add(w, "exec \"$0\" \"$@\"");
    add(w, program);
}

static words command_line(invocation *in, int argc, char **argv) {
    words w = {0};
    char count[16];
    snprintf(count, sizeof count, "%d", (int)in->ranks);
    add(&w, DLA_LAUNCHER);
    const char *hosts = flag_value(in, "hosts");
    if (hosts && *hosts)
        add_hosts(in, &w, hosts);
    add(&w, "-n");
    add(&w, count);
    add_program(&w);
    for (int i = 1; i < argc; i++)
        add(&w, strcmp(argv[i], ":") == 0 ? "./:" : argv[i]); /* a colon would begin another program */
    return w;
}

/* -n starts what it is asked to, for any user and on any number of cores, and dla shares the cores out. */
static void set_launcher_defaults(void) {
    static const char *const settings[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                              {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                              {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                              {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                              {"PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe"},
                                              {"PRTE_MCA_hwloc_default_binding_policy", "none"}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        setenv(settings[i][0], settings[i][1], false);
}

/* SIGTERM stays blocked, since a launcher that got it would kill the ranks before they have saved their work.
 */
static _Noreturn void become_launcher(const words *w) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    signal(SIGINT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGINT);
    if (!isatty(STDIN_FILENO))
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    set_launcher_defaults();
    execvp(DLA_LAUNCHER, w->list);
    fprintf(stderr, "dla: cannot run %s: %s\n", DLA_LAUNCHER, strerror(errno));
    _exit(EXIT_USAGE);
}

/* Rank 0 gets the signals that it would get as the only process. The terminal signals the launcher itself. */
static void pass_on(const struct signalfd_siginfo *got, const front *f, pid_t launcher) {
    int number = (int)got->ssi_signo;
    pid_t first = read_front(f).first_rank;
    if (first > 0 && (number == SIGTERM || number == SIGUSR1))
        kill(first, number);
    else if (got->ssi_code != SI_KERNEL)
        kill(launcher, SIGINT);
}

/* Returns the launcher's status as a shell gives it, or that of the last signal that ended the job. */
static int attend(const front *f, int signals, pid_t launcher) {
    struct pollfd events[] = {{signals, POLLIN, 0}, {f->door, POLLIN, 0}};
    int status, last_signal = 0;
    while (waitpid(launcher, &status, WNOHANG) == 0) {
        struct signalfd_siginfo got;
        if (poll(events, 2, -1) <= 0)
            continue;
        if (events[1].revents)
            admit_rank(f);
        if (events[0].revents && read(signals, &got, sizeof got) == sizeof got && got.ssi_signo != SIGCHLD) {
            last_signal = (int)got.ssi_signo;
            pass_on(&got, f, launcher);
        }
    }
    return last_signal           ? EXIT_BY_SIGNAL + last_signal
           : WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status)
                                 : WEXITSTATUS(status);
}

/* A signal that is ignored, as under nohup, stays so. */
static int watch_signals(void) {
    static const int passed[] = {SIGTERM, SIGUSR1, SIGINT, SIGHUP};
    sigset_t watched;
    sigemptyset(&watched);
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < sizeof passed / sizeof *passed; i++) {
        struct sigaction present;
        if (sigaction(passed[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
            sigaddset(&watched, passed[i]);
    }
    sigprocmask(SIG_BLOCK, &watched, NULL);
    return signalfd(-1, &watched, SFD_CLOEXEC);
}

int launch(invocation *in, int argc, char **argv) {
    front f;
    bool ready = open_front(&f);
    words line = command_line(in, argc, argv);
    int signals = ready && !line.failed && in->exit_status == 0 ? watch_signals() : -1;
    pid_t launcher = signals >= 0 ? fork() : -1;
    if (launcher == 0)
        become_launcher(&line);
    if (launcher < 0)
        give_up(in, EXIT_USAGE, "cannot start the ranks: %s", strerror(errno));
    free_words(&line);
    if (launcher < 0)
        return in->exit_status;
    int status = attend(&f, signals, launcher);
    front_record record = read_front(&f);
    if (record.finished)
        return record.exit_status;
    if (status != 0)
        give_up(in, status > EXIT_BY_SIGNAL && status < EXIT_BY_SIGNAL + NSIG ? status : EXIT_USAGE,
                "the ranks ended before their work was done, with status %d", status);
    return in->exit_status;
}
