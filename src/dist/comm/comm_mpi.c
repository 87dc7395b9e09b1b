/* The communication interface on MPI: starting it, and its communicators. */
#include "dist/comm/comm_mpi.h"
#include <stdlib.h>
#include <string.h>

const char *dla_backend(void) {
    return "mpi";
}

bool dlai_comm_running(void) {
    int started, ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

bool dlai_comm_start(failure *f, int *argc, char ***argv) {
    int ended, level;
    MPI_Finalized(&ended);
    if (ended)
        return dlai_fail(f, DLA_ERR_STATE, "MPI has ended and cannot start again");
    if (dlai_comm_running())
        return false;
    bool has_arguments = argc && argv;
    /* It is not the default, since it slows messages down and Open MPI's windows over TCP refuse it. */
    const char *choice = getenv("DLA_THREAD_MULTIPLE");
    int wanted = choice && *choice && strcmp(choice, "0") != 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED;
    if (MPI_Init_thread(has_arguments ? argc : NULL, has_arguments ? argv : NULL, wanted, &level) !=
        MPI_SUCCESS)
        return dlai_fail(f, DLA_ERR_COMMUNICATION, "MPI cannot start");
    return true;
}

thread_support dlai_comm_thread_support(void) {
    int level, is_main;
    MUST(MPI_Query_thread(&level));
    if (level >= MPI_THREAD_SERIALIZED)
        return level == MPI_THREAD_MULTIPLE ? THREADS_AT_ONCE : THREADS_IN_TURN;
    MUST(MPI_Is_thread_main(&is_main));
    return is_main ? THREADS_IN_TURN : THREADS_NOT_THIS_ONE;
}

void dlai_comm_stop(void) {
    if (dlai_comm_running())
        MPI_Finalize();
}

static void (*stop_hook)(void);

static int call_stop_hook(MPI_Comm communicator, int key, void *value, void *state) {
    (void)communicator, (void)key, (void)value, (void)state;
    stop_hook();
    return MPI_SUCCESS;
}

/* MPI_Finalize() starts by deleting the attributes of MPI_COMM_SELF. */
void dlai_comm_at_stop(void (*hook)(void)) {
    int key;
    stop_hook = hook;
    MUST(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_stop_hook, &key, NULL));
    MUST(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
}

comm dlai_comm_from_native(MPI_Comm communicator) {
    any_handle handle = {0};
    handle.communicator = communicator;
    comm c = {.handle = handle.bits};
    MUST(MPI_Comm_rank(communicator, &c.rank));
    MUST(MPI_Comm_size(communicator, &c.size));
    return c;
}

comm dlai_comm_adopt(MPI_Comm made) {
    if (made == MPI_COMM_NULL)
        return comm_alone();
    MUST(MPI_Comm_set_errhandler(made, MPI_ERRORS_RETURN));
    comm c = dlai_comm_from_native(made);
    c.owned = true;
    return c;
}

/* Only on a communicator of dla's own can the ranks tell each other of a failure. */
static comm adopt_together(comm parent, int code, const char *function, MPI_Comm made) {
    if (!parent.owned && parent.size > 1)
        mpi_require(code, function);
    else if (parent.size > 1)
        code = dlai_mpi_outcome(parent, code, function).error;
    dlai_mpi_keep_error(code);
    return code == MPI_SUCCESS ? dlai_comm_adopt(made) : comm_alone();
}

comm dlai_comm_world(void) {
    return dlai_comm_from_native(MPI_COMM_WORLD);
}

/* The program's handler would abort when MPI runs out of communicators. */
comm dlai_comm_duplicate(comm original) {
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Errhandler programs_handler;
    MUST(MPI_Comm_get_errhandler(native_comm(original), &programs_handler));
    MUST(MPI_Comm_set_errhandler(native_comm(original), MPI_ERRORS_RETURN));
    int code = MPI_Comm_dup(native_comm(original), &made);
    MUST(MPI_Comm_set_errhandler(native_comm(original), programs_handler));
    MUST(MPI_Errhandler_free(&programs_handler));
    return adopt_together(original, code, "MPI_Comm_dup", made);
}

/* The standard keeps the messages of MPI_Comm_create_group apart from the program's, but Open MPI sends them
 * as ordinary ones. Its inner function takes a negative tag, such as its MPI_Comm_dup uses: no receive of the
 * program can match that. */
extern int ompi_comm_create_group(MPI_Comm parent, MPI_Group members, int tag, MPI_Comm *made)
    __attribute__((weak));
enum { UNUSED_INNER_TAG = -3 };

static comm of_members(comm parent, MPI_Group all, MPI_Group members) {
    MPI_Comm made = MPI_COMM_NULL;
    mpi_require(!parent.owned && ompi_comm_create_group
                    ? ompi_comm_create_group(native_comm(parent), members, UNUSED_INNER_TAG, &made)
                    : MPI_Comm_create_group(native_comm(parent), members, CHANNEL_OUTCOMES, &made),
                "MPI_Comm_create_group");
    MUST(MPI_Group_free(&members));
    MUST(MPI_Group_free(&all));
    return dlai_comm_adopt(made);
}

comm dlai_comm_subset(comm parent, const int *ranks, int count) {
    MPI_Group all, members;
    MUST(MPI_Comm_group(native_comm(parent), &all));
    MUST(MPI_Group_incl(all, count, ranks, &members));
    return of_members(parent, all, members);
}

comm dlai_comm_strided(comm parent, int first, int stride, int count) {
    if (count == 1)
        return comm_alone();
    int range[1][3] = {{first, first + stride * (count - 1), stride}};
    MPI_Group all, members;
    MUST(MPI_Comm_group(native_comm(parent), &all));
    MUST(MPI_Group_range_incl(all, 1, range, &members));
    return of_members(parent, all, members);
}

comm dlai_comm_split(comm parent, int color, int key) {
    if (parent.size == 1)
        return comm_alone();
    MPI_Comm made = MPI_COMM_NULL;
    int code = MPI_Comm_split(native_comm(parent), color < 0 ? MPI_UNDEFINED : color, key, &made);
    return adopt_together(parent, code, "MPI_Comm_split", made);
}

comm dlai_comm_split_hosts(comm parent) {
    if (parent.size == 1)
        return comm_alone();
    MPI_Comm made = MPI_COMM_NULL;
    int code = MPI_Comm_split_type(native_comm(parent), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made);
    return adopt_together(parent, code, "MPI_Comm_split_type", made);
}

void dlai_comm_free(comm *c) {
    MPI_Comm communicator = native_comm(*c);
    if (c->owned && dlai_comm_running())
        MUST(MPI_Comm_free(&communicator));
    c->owned = false;
}

void dlai_comm_translate(comm from, comm to, int *ranks) {
    MPI_Group source, target;
    MUST(MPI_Comm_group(from.size == 1 ? MPI_COMM_SELF : native_comm(from), &source));
    MUST(MPI_Comm_group(to.size == 1 ? MPI_COMM_SELF : native_comm(to), &target));
    for (int rank = 0; rank < from.size; rank++) {
        MUST(MPI_Group_translate_ranks(source, 1, &rank, target, &ranks[rank]));
        if (ranks[rank] == MPI_UNDEFINED)
            ranks[rank] = -1;
    }
    MUST(MPI_Group_free(&source));
    MUST(MPI_Group_free(&target));
}
