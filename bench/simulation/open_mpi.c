/* Runs a ScaLAPACK that was built for Open MPI on SimGrid's MPI. Handles are pointers in both, and Open MPI's
 * predefined ones are addresses of its variables. Those are defined here, and exchanged for SimGrid's in the
 * functions that the BLACS call. All other handles pass unchanged. */
#include <mpi.h>
#include <stddef.h>

#define PREDEFINED(X)                                                                                        \
    X(comm_world, MPI_COMM_WORLD)                                                                            \
    X(comm_null, MPI_COMM_NULL)                                                                              \
    X(op_sum, MPI_SUM)                                                                                       \
    X(packed, MPI_PACKED)                                                                                    \
    X(unsigned_short, MPI_UNSIGNED_SHORT)                                                                    \
    X(float, MPI_FLOAT)                                                                                      \
    X(double, MPI_DOUBLE)                                                                                    \
    X(cplex, MPI_C_FLOAT_COMPLEX)                                                                            \
    X(dblcplex, MPI_C_DOUBLE_COMPLEX)

#define DEFINE(name, twin) char peer_##name __asm__("ompi_mpi_" #name);
PREDEFINED(DEFINE)

static void *own(void *handle) {
#define PAIR(name, twin) {&peer_##name, (twin)},
    void *const pairs[][2] = {PREDEFINED(PAIR)};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (handle == pairs[i][0])
            return pairs[i][1];
    return handle;
}

enum { OPEN_MPI_ANY_SOURCE = -1, MOST_FIELDS = 4 };

static int own_source(int rank) {
    return rank == OPEN_MPI_ANY_SOURCE ? MPI_ANY_SOURCE : rank;
}

#define FORWARD(name, parameters, ...)                                                                       \
    int MPI_##name parameters {                                                                              \
        return PMPI_##name(__VA_ARGS__);                                                                     \
    }
#define GIVEN const void *given, int count, MPI_Datatype type
#define FILLED void *filled, int room, MPI_Datatype kind
#define OWN_GIVEN given, count, own(type)
#define OWN_FILLED filled, room, own(kind)

/* clang-format off */
FORWARD(Comm_rank, (MPI_Comm comm, int *rank), own(comm), rank)
FORWARD(Comm_size, (MPI_Comm comm, int *size), own(comm), size)
FORWARD(Comm_group, (MPI_Comm comm, MPI_Group *group), own(comm), group)
FORWARD(Comm_dup, (MPI_Comm comm, MPI_Comm *made), own(comm), made)
FORWARD(Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *made), own(comm), color, key, made)
FORWARD(Send, (GIVEN, int to, int tag, MPI_Comm comm), OWN_GIVEN, to, tag, comm)
FORWARD(Isend, (GIVEN, int to, int tag, MPI_Comm comm, MPI_Request *started), OWN_GIVEN, to, tag, comm, started)
FORWARD(Recv, (FILLED, int from, int tag, MPI_Comm comm, MPI_Status *status),
        OWN_FILLED, own_source(from), tag, comm, status)
FORWARD(Irecv, (FILLED, int from, int tag, MPI_Comm comm, MPI_Request *started),
        OWN_FILLED, own_source(from), tag, comm, started)
FORWARD(Sendrecv, (GIVEN, int to, int tag, FILLED, int from, int wanted, MPI_Comm comm, MPI_Status *status),
        OWN_GIVEN, to, tag, OWN_FILLED, own_source(from), wanted, comm, status)
FORWARD(Bcast, (FILLED, int root, MPI_Comm comm), OWN_FILLED, root, comm)
FORWARD(Reduce, (const void *given, FILLED, MPI_Op op, int root, MPI_Comm comm), given, OWN_FILLED, own(op), root, comm)
FORWARD(Allreduce, (const void *given, FILLED, MPI_Op op, MPI_Comm comm), given, OWN_FILLED, own(op), comm)
FORWARD(Pack_size, (int count, MPI_Datatype type, MPI_Comm comm, int *bytes), count, own(type), comm, bytes)
FORWARD(Pack, (GIVEN, void *packed, int bytes, int *place, MPI_Comm comm), OWN_GIVEN, packed, bytes, place, comm)
FORWARD(Unpack, (const void *packed, int bytes, int *place, FILLED, MPI_Comm comm),
        packed, bytes, place, OWN_FILLED, comm)
FORWARD(Type_vector, (int count, int length, int stride, MPI_Datatype type, MPI_Datatype *made),
        count, length, stride, own(type), made)
FORWARD(Type_indexed, (int count, const int *lengths, const int *places, MPI_Datatype type, MPI_Datatype *made),
        count, lengths, places, own(type), made)
/* clang-format on */

int MPI_Rsend(GIVEN, int to, int tag, MPI_Comm comm) {
    return MPI_Send(given, count, type, to, tag, comm);
}

MPI_Fint MPI_Comm_c2f(MPI_Comm comm) {
    return PMPI_Comm_c2f(own(comm));
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group members, MPI_Comm *made) {
    int error = PMPI_Comm_create(own(comm), members, made);
    *made = *made == MPI_COMM_NULL ? (void *)&peer_comm_null : *made;
    return error;
}

int MPI_Type_create_struct(int count, const int *lengths, const MPI_Aint *places, const MPI_Datatype *types,
                           MPI_Datatype *made) {
    MPI_Datatype fields[MOST_FIELDS];
    for (int i = 0; i < count && i < MOST_FIELDS; i++)
        fields[i] = own(types[i]);
    return count > MOST_FIELDS ? MPI_ERR_COUNT
                               : PMPI_Type_create_struct(count, lengths, places, fields, made);
}

/* The constants of these two differ, but the BLACS ask each only one question. */
int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found) {
    (void)key;
    return PMPI_Comm_get_attr(own(comm), MPI_TAG_UB, value, found);
}

int MPI_Type_match_size(int family, int bytes, MPI_Datatype *type) {
    (void)family, (void)bytes;
    *type = MPI_INT;
    return MPI_SUCCESS;
}
