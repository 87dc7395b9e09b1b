/* The communication interface on MPI: messages and collective operations. */
#include "core/meter.h"
#include "core/settings.h"
#include "dist/comm/comm_mpi.h"

#include <math.h>
#include <string.h>

/* Any number of bytes in terms of MPI's int counts. */
typedef struct payload {
    MPI_Datatype type;
    int count;
} payload;

static payload describe(int64_t bytes) {
    int64_t limit = dlai_tuning.message_bytes;
    if (bytes <= limit)
        return (payload){MPI_BYTE, (int)bytes};
    MPI_Datatype parts[2] = {MPI_BYTE, MPI_BYTE};
    MUST(MPI_Type_contiguous((int)limit, MPI_BYTE, &parts[0]));
    int counts[2] = {(int)(bytes / limit), (int)(bytes % limit)};
    MPI_Aint places[2] = {0, bytes - bytes % limit};
    payload whole = {.count = 1};
    MUST(MPI_Type_create_struct(2, counts, places, parts, &whole.type));
    MUST(MPI_Type_commit(&whole.type));
    MUST(MPI_Type_free(&parts[0]));
    return whole;
}

/* MPI keeps a type alive for the operations that have started with it. */
static void release(payload p) {
    if (p.type != MPI_BYTE)
        MUST(MPI_Type_free(&p.type));
}

static void count_broadcast(comm c, int root, int64_t bytes) {
    count_traffic(1, c.rank == root ? bytes : 0, c.rank == root ? 0 : bytes);
}

void dlai_comm_broadcast(comm c, int root, void *data, int64_t bytes) {
    if (c.size == 1 || bytes == 0)
        return;
    payload p = describe(bytes);
    count_broadcast(c, root, bytes);
    double start = wait_begins();
    MUST(MPI_Bcast(data, p.count, p.type, root, native_comm(c)));
    release(p);
    wait_ends(start);
}

request dlai_comm_broadcast_start(comm c, int root, void *data, int64_t bytes) {
    if (c.size == 1 || bytes == 0)
        return (request){0};
    any_handle started = {0};
    payload p = describe(bytes);
    count_broadcast(c, root, bytes);
    MUST(MPI_Ibcast(data, p.count, p.type, root, native_comm(c), &started.request));
    release(p);
    return (request){started.bits, true};
}

void dlai_comm_allgather(comm c, void *data, int64_t bytes) {
    if (c.size == 1 || bytes == 0)
        return;
    payload p = describe(bytes);
    count_traffic(1, bytes, (c.size - 1) * bytes);
    double start = wait_begins();
    MUST(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, data, p.count, p.type, native_comm(c)));
    release(p);
    wait_ends(start);
}

void dlai_comm_alltoall(comm c, const int64_t *sent, int64_t *received) {
    if (c.size == 1) {
        received[0] = sent[0];
        return;
    }
    int64_t bytes = (c.size - 1) * (int64_t)sizeof *sent;
    count_traffic(1, bytes, bytes);
    double start = wait_begins();
    MUST(MPI_Alltoall(sent, 1, MPI_INT64_T, received, 1, MPI_INT64_T, native_comm(c)));
    wait_ends(start);
}

request dlai_comm_send(comm c, int to, channel line, const void *data, int64_t bytes) {
    any_handle started = {0};
    payload p = describe(bytes);
    count_traffic(1, bytes, 0);
    MUST(MPI_Isend(data, p.count, p.type, to, (int)line, native_comm(c), &started.request));
    release(p);
    return (request){started.bits, true};
}

request dlai_comm_receive(comm c, int from, channel line, void *data, int64_t bytes) {
    any_handle started = {0};
    payload p = describe(bytes);
    count_traffic(0, 0, bytes);
    MUST(MPI_Irecv(data, p.count, p.type, from, (int)line, native_comm(c), &started.request));
    release(p);
    return (request){started.bits, true};
}

static MPI_Request native_request(const request *r) {
    return r->pending ? (any_handle){.bits = r->handle}.request : MPI_REQUEST_NULL;
}

bool dlai_comm_test(request *r) {
    if (!r->pending)
        return true;
    MPI_Request native = native_request(r);
    int done = 0;
    double start = wait_begins();
    MUST(MPI_Test(&native, &done, MPI_STATUS_IGNORE));
    r->pending = !done;
    wait_ends(start);
    return !r->pending;
}

void dlai_comm_wait(request *r) {
    if (!r->pending)
        return;
    MPI_Request native = native_request(r);
    double start = wait_begins();
    MUST(MPI_Wait(&native, MPI_STATUS_IGNORE));
    wait_ends(start);
    r->pending = false;
}

void dlai_comm_wait_any(int count, request *const *requests) {
    MPI_Request natives[MAX_AWAITED];
    for (int i = 0; i < count; i++)
        natives[i] = native_request(requests[i]);
    int which = MPI_UNDEFINED;
    double start = wait_begins();
    MUST(MPI_Waitany(count, natives, &which, MPI_STATUS_IGNORE));
    wait_ends(start);
    if (which != MPI_UNDEFINED)
        requests[which]->pending = false;
}

static MPI_Datatype native_type(dla_type type) {
    const MPI_Datatype types[] = {[DLA_F32] = MPI_FLOAT,
                                  [DLA_F64] = MPI_DOUBLE,
                                  [DLA_C64] = MPI_C_FLOAT_COMPLEX,
                                  [DLA_C128] = MPI_C_DOUBLE_COMPLEX,
                                  [DLA_I32] = MPI_INT32_T,
                                  [DLA_I64] = MPI_INT64_T,
                                  [DLA_BYTE] = MPI_BYTE};
    return types[type];
}

/* MPI's own maximum and minimum keep or drop a NaN by the order of the ranks. */
static void keep_extremes(double sign, const void *offered, void *kept, int count, MPI_Datatype type) {
    for (int i = 0; i < count; i++) {
        double offer = type == MPI_FLOAT ? ((const float *)offered)[i] : ((const double *)offered)[i];
        double held = type == MPI_FLOAT ? ((float *)kept)[i] : ((double *)kept)[i];
        if (!isnan(offer) && !(sign * offer > sign * held))
            continue;
        if (type == MPI_FLOAT)
            ((float *)kept)[i] = (float)offer;
        else
            ((double *)kept)[i] = offer;
    }
}

/* NOLINTBEGIN(readability-non-const-parameter): MPI sets the signature */
static void keep_largest(void *offered, void *kept, int *count, MPI_Datatype *type) {
    keep_extremes(1, offered, kept, *count, *type);
}

static void keep_smallest(void *offered, void *kept, int *count, MPI_Datatype *type) {
    keep_extremes(-1, offered, kept, *count, *type);
}
/* NOLINTEND(readability-non-const-parameter) */

/* `root` may be DLA_ALL_RANKS. */
void dlai_comm_reduce(comm c, int root, reduction op, dla_type type, void *data, int64_t count) {
    if (c.size == 1)
        return;
    const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_MIN, MPI_BOR};
    MPI_Op native_op = ops[op];
    bool own_op = type_is_floating(type) && op != REDUCE_SUM;
    if (own_op)
        MUST(MPI_Op_create(op == REDUCE_MAX ? keep_largest : keep_smallest, 1, &native_op));
    /* MPICH 4.0 crashes when a root other than 0 reduces in place, so that one sends from a copy. */
    dla_scalar copy[2048];
    int64_t most =
        root > 0 ? min64((int64_t)sizeof copy, dlai_tuning.message_bytes) : dlai_tuning.message_bytes;
    int64_t step = max64(1, most / type_size(type));
    int64_t bytes = count * type_size(type);
    count_traffic(1, c.rank == root ? 0 : bytes, c.rank == root || root == DLA_ALL_RANKS ? bytes : 0);
    double start = wait_begins();
    for (int64_t done = 0; done < count; done += step) {
        void *part = (char *)data + done * type_size(type);
        int length = (int)min64(step, count - done);
        const void *sent = part;
        if (c.rank == root)
            sent = root == 0 ? MPI_IN_PLACE : memcpy(copy, part, (size_t)(length * type_size(type)));
        if (root == DLA_ALL_RANKS)
            MUST(MPI_Allreduce(MPI_IN_PLACE, part, length, native_type(type), native_op, native_comm(c)));
        else
            MUST(MPI_Reduce(sent, c.rank == root ? part : NULL, length, native_type(type), native_op, root,
                            native_comm(c)));
    }
    wait_ends(start);
    if (own_op)
        MUST(MPI_Op_free(&native_op));
}

/* Each rank adds up an equal share, and all get the shares. */
static void sum_by_shares(comm c, dla_type type, char *data, int share) {
    int64_t bytes = share * type_size(type);
    count_traffic(1, (c.size - 1) * bytes, bytes);
    double start = wait_begins();
    MUST(MPI_Reduce_scatter_block(MPI_IN_PLACE, data, share, native_type(type), MPI_SUM, native_comm(c)));
    wait_ends(start);
    memmove(data + c.rank * bytes, data, (size_t)bytes);
    dlai_comm_allgather(c, data, bytes);
}

/* MPI does not promise that a floating-point allreduce rounds alike everywhere. A root would be the
 * bottleneck of a long sum. */
void dlai_comm_allreduce(comm c, reduction op, dla_type type, void *data, int64_t count) {
    int64_t share = min64(count, dlai_tuning.message_bytes / type_size(type)) / c.size;
    if (c.size > 1 && op == REDUCE_SUM && type_is_floating(type) && 64 * share >= dlai_tuning.tile_elements) {
        sum_by_shares(c, type, data, (int)share);
        if (count > share * c.size)
            dlai_comm_allreduce(c, op, type, (char *)data + share * c.size * type_size(type),
                                count - share * c.size);
        return;
    }
    dlai_comm_reduce(c, type_is_floating(type) ? 0 : DLA_ALL_RANKS, op, type, data, count);
    if (type_is_floating(type))
        dlai_comm_broadcast(c, 0, data, count * type_size(type));
}
