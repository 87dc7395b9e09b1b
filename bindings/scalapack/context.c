#include "context.h"

#include "original.h"
#include <stdio.h>
#include <string.h>

enum { SYSTEM_HANDLE_OF_CONTEXT = 10 };

static finder *find_in_program;

static struct {
    void (*gridinfo)(int context, int *rows, int *cols, int *row, int *col);
    void (*get)(int context, int what, int *value);
    MPI_Comm (*to_system)(int handle);
    void (*largest)(int context, const char *scope, const char *topology, int rows, int cols, int *numbers,
                    int ld, int *owner_rows, int *owner_cols, int owners_ld, int to_row, int to_col);
} blacs;

static bool bind(void *function, const char *symbol) {
    void *address = find_in_program(symbol);
    memcpy(function, &address, sizeof address);
    return address;
}

bool connect_to_scalapack(finder *find) {
    find_in_program = find;
    return bind(&blacs.gridinfo, "Cblacs_gridinfo") && bind(&blacs.get, "Cblacs_get") &&
           bind(&blacs.to_system, "Cblacs2sys_handle") && bind(&blacs.largest, "Cigamx2d");
}

void call_scalapack(dla_type type, const char *name, const void *arguments, size_t size) {
    static const char letters[] = {[DLA_F32] = 's', [DLA_F64] = 'd', [DLA_C64] = 'c', [DLA_C128] = 'z'};
    char symbol[16];
    snprintf(symbol, sizeof symbol, "p%c%s_", letters[type], name);
    void *address = find_in_program(symbol);
    if (!address)
        give_up("the program's ScaLAPACK lacks a routine", symbol);
    call_fortran(address, arguments, size);
}

place place_in(int context) {
    place p;
    blacs.gridinfo(context, &p.procs[ROWS], &p.procs[COLS], &p.me[ROWS], &p.me[COLS]);
    return p;
}

MPI_Comm communicator_of(int context) {
    int handle;
    blacs.get(context, SYSTEM_HANDLE_OF_CONTEXT, &handle);
    return blacs.to_system(handle);
}

void keep_largest(int context, int *numbers, int count) {
    blacs.largest(context, "All", " ", count, 1, numbers, count, NULL, NULL, -1, -1, -1);
}

bool holds_everywhere(int context, bool condition) {
    int failed = !condition;
    keep_largest(context, &failed, 1);
    return !failed;
}
