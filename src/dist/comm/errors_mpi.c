/* The communication interface on MPI: what becomes of MPI's errors. */
#include "dist/comm/comm_mpi.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long a rank that knows of a failure waits for the others, which may be stuck in the failed call. */
enum { PATIENCE_SECONDS = 5 };

static _Thread_local int agreed_error = MPI_SUCCESS;

void dlai_comm_abort(const char *cause) {
    int rank = 0;
    bool running = dlai_comm_running();
    if (running)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fprintf(stderr, "dla: rank %d ends the job: %s\n", rank, cause);
    fflush(stdout);
    if (running)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void dlai_mpi_abort(int code, const char *function) {
    char text[MPI_MAX_ERROR_STRING] = "";
    char cause[MPI_MAX_ERROR_STRING + 64];
    MPI_Error_string(code, text, &(int){0});
    snprintf(cause, sizeof cause, "%.*s failed: %s", (int)strcspn(function, "("), function, text);
    dlai_comm_abort(cause);
}

static void await_outcome(request *r, int known, const char *function) {
    if (known == MPI_SUCCESS)
        dlai_comm_wait(r);
    for (double start = dla_seconds(); !dlai_comm_test(r); usleep(100))
        if (dla_seconds() > start + PATIENCE_SECONDS)
            dlai_mpi_abort(known, function);
}

/* By dissemination. A collective operation could be matched with the inner ones of the failed call. */
outcome dlai_mpi_outcome(comm c, int code, const char *function) {
    outcome known = {.some_succeeded = code == MPI_SUCCESS};
    if (code != MPI_SUCCESS) /* a class means the same in every process */
        MUST(MPI_Error_class(code, &known.error));
    for (int64_t step = 1; step < c.size; step *= 2) {
        outcome heard = {0};
        request receiving = dlai_comm_receive(c, (int)((c.rank + c.size - step) % c.size), CHANNEL_OUTCOMES,
                                              &heard, sizeof heard);
        request sending =
            dlai_comm_send(c, (int)((c.rank + step) % c.size), CHANNEL_OUTCOMES, &known, sizeof known);
        await_outcome(&receiving, known.error, function);
        await_outcome(&sending, known.error, function);
        known = (outcome){(int)max64(known.error, heard.error), known.some_succeeded || heard.some_succeeded};
    }
    return known;
}

void dlai_mpi_keep_error(int error) {
    if (agreed_error == MPI_SUCCESS)
        agreed_error = error;
}

void dlai_comm_check(failure *f) {
    if (agreed_error == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(agreed_error, text, &(int){0});
    dlai_fail(f, DLA_ERR_COMMUNICATION, "MPI cannot make another communicator: %s", text);
    agreed_error = MPI_SUCCESS;
}
