/* The communication interface on MPI: starting copies of the program. */
#include "dist/comm/comm_mpi.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It tells a copy from a process that the program has spawned for purposes of its own. */
#define MARK "DLA_SPAWNED"

/* What rank 0 asks MPI to start: one command for each host. */
typedef struct launch {
    char *words, *hosts; /* each ends in a zero */
    size_t word_bytes;
    int commands;
    char **argv, **programs, ***argvs;
    int *counts;
    MPI_Info *infos;
} launch;

static bool marked;

/* The program's own child processes must not inherit the mark. */
__attribute__((constructor)) static void take_mark(void) {
    marked = getenv(MARK) != NULL;
    unsetenv(MARK);
}

bool dlai_comm_was_spawned(void) {
    return marked;
}

static void pass_variable(FILE *words, const char *name) {
    if (getenv(name))
        fprintf(words, "%s=%s%c", name, getenv(name), '\0');
}

static bool add_own_arguments(FILE *words) {
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return false;
    while (getc(file) > 0) /* the program's name */
        continue;
    for (int byte; (byte = getc(file)) != EOF;)
        putc(byte, words);
    return fclose(file) == 0;
}

/* The arguments of env, since MPI has no portable way to set a variable. The shell is there for a path with
 * "=". */
static bool list_words(launch *l) {
    char program[PATH_MAX] = "";
    const char *preloaded = getenv("LD_PRELOAD");
    FILE *words = open_memstream(&l->words, &l->word_bytes);
    if (!words)
        return false;
    fprintf(words, MARK "=1%c", '\0');
    pass_variable(words, "DLA_GRID");
    pass_variable(words, "DLA_BLOCK");
    pass_variable(words, "DLA_DEVICE");
    if (preloaded && strstr(preloaded, "libdla_cuda"))
        pass_variable(words, "LD_PRELOAD");
    static const char shell[] = "/bin/sh\0-c\0exec \"$0\" \"$@\"";
    fwrite(shell, 1, sizeof shell, words);
    bool listed = readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
                  fprintf(words, "%s%c", program, '\0') > 0 && add_own_arguments(words) && !ferror(words);
    return fclose(words) == 0 && listed;
}

static char *after(char *word) {
    return word + strlen(word) + 1;
}

/* MPI ignores the keys that it does not know; all but "wdir" and "host" are Open MPI's. */
static MPI_Info placement(const char *host) {
    MPI_Info info;
    MUST(MPI_Info_create(&info));
    char folder[MPI_MAX_INFO_VAL];
    if (getcwd(folder, sizeof folder))
        MUST(MPI_Info_set(info, "wdir", folder));
    MUST(MPI_Info_set(info, "map_by", "slot:OVERSUBSCRIBE"));
    MUST(MPI_Info_set(info, "bind_to", "none"));
    if (host) {
        MUST(MPI_Info_set(info, "add-host", host));
        MUST(MPI_Info_set(info, "host", host));
    }
    return info;
}

static bool plan_launch(failure *f, launch *l, int count, const char *hosts) {
    static char env[] = "/usr/bin/env";
    if (!list_words(l) || !(l->hosts = strdup(hosts)))
        return dlai_fail(f, DLA_ERR_IO, "cannot find out how the program was started: %s", strerror(errno));
    int64_t host_count = 0;
    for (char *rest = *hosts ? l->hosts : NULL, *host; (host = strsep(&rest, ",")); host_count++)
        if (!*host || strlen(host) > HOST_NAME_MAX || strpbrk(host, " \t\n"))
            return dlai_fail(f, DLA_ERR_ARGUMENT, "\"%.80s\" is not a host name", host);
    size_t commands = (size_t)min64(count, max64(1, host_count));
    l->argv = calloc(l->word_bytes + 1, sizeof *l->argv);
    l->programs = calloc(commands, sizeof *l->programs);
    l->argvs = calloc(commands, sizeof *l->argvs);
    l->counts = calloc(commands, sizeof *l->counts);
    l->infos = calloc(commands, sizeof(MPI_Info));
    if (!l->argv || !l->programs || !l->argvs || !l->counts || !l->infos)
        return dlai_fail(f, DLA_ERR_MEMORY, "cannot get the few bytes that list the hosts");
    char **argument = l->argv;
    for (char *word = l->words; word < l->words + l->word_bytes; word = after(word))
        *argument++ = word;
    l->commands = (int)commands;
    char *host = l->hosts;
    for (int i = 0; i < l->commands; i++, host = after(host)) {
        l->programs[i] = env;
        l->argvs[i] = l->argv;
        l->counts[i] = count / l->commands + (i < count % l->commands);
        l->infos[i] = placement(*hosts ? host : NULL);
    }
    return true;
}

static void free_launch(launch *l) {
    for (int i = 0; i < l->commands; i++)
        MUST(MPI_Info_free(&l->infos[i]));
    void *parts[] = {l->words, l->hosts, l->argv, l->programs, l->argvs, l->counts, l->infos};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        free(parts[i]);
}

/* Without the bridge, the two sides are independent again once the merged communicators are freed. */
static comm merge(MPI_Comm bridge, bool as_copy) {
    MPI_Comm merged = MPI_COMM_NULL;
    MUST(MPI_Comm_set_errhandler(bridge, MPI_ERRORS_RETURN));
    MUST(MPI_Intercomm_merge(bridge, as_copy, &merged));
    MUST(MPI_Comm_disconnect(&bridge));
    return dlai_comm_adopt(merged);
}

/* Copies that have started wait for all parents, so nothing but the job's end frees them after a failure. */
static MPI_Comm start_copies(failure *f, const launch *l, comm parents) {
    static const char function[] = "MPI_Comm_spawn_multiple";
    MPI_Comm bridge = MPI_COMM_NULL;
    int code = MPI_Comm_spawn_multiple(l->commands, l->programs, l->argvs, l->counts, l->infos, 0,
                                       native_comm(parents), &bridge, MPI_ERRCODES_IGNORE);
    if (bridge && bridge != MPI_COMM_NULL)
        mpi_require(code, function);
    outcome all = dlai_mpi_outcome(parents, code, function);
    if (all.some_succeeded)
        mpi_require(all.error, function);
    if (all.error != MPI_SUCCESS) {
        char text[MPI_MAX_ERROR_STRING] = "";
        MPI_Error_string(all.error, text, &(int){0});
        dlai_fail(f, DLA_ERR_COMMUNICATION, "MPI cannot start the copies: %s", text);
    }
    return bridge;
}

comm dlai_comm_spawn(failure *f, comm parents, int count, const char *hosts) {
    comm own = dlai_comm_duplicate(parents.size > 1 ? parents : dlai_comm_from_native(MPI_COMM_SELF));
    dlai_comm_check(f);
    if (count == 0 || f->status != DLA_OK)
        return own;
    launch l = {0};
    if (own.rank == 0)
        plan_launch(f, &l, count, hosts);
    dlai_comm_broadcast(own, 0, f, sizeof *f);
    MPI_Comm bridge = f->status == DLA_OK ? start_copies(f, &l, own) : MPI_COMM_NULL;
    free_launch(&l);
    dlai_comm_free(&own);
    return f->status == DLA_OK ? merge(bridge, false) : comm_alone();
}

comm dlai_comm_join_spawners(void) {
    MPI_Comm bridge = MPI_COMM_NULL;
    MUST(MPI_Comm_get_parent(&bridge));
    return bridge == MPI_COMM_NULL ? dlai_comm_duplicate(dlai_comm_world()) : merge(bridge, true);
}
