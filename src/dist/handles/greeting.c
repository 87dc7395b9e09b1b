#include "dist/handles/greeting.h"

#include "dist/handles/profile.h"
#include <string.h>

static char identity[IDENTITY_BYTES];

static const char *byte_order(const void *number, size_t size, unsigned char highest_byte) {
    const unsigned char *bytes = number;
    return bytes[size - 1] == highest_byte ? "little-endian"
           : bytes[0] == highest_byte      ? "big-endian"
                                           : "other";
}

/* Ranks send one another plain structs, so the sizes and alignments matter as well. */
__attribute__((constructor)) static void describe_this_process(void) {
    snprintf(identity, sizeof identity, "dla %s (%s integers, %s reals, %zu-bit, aligned to %zu)",
             dla_version(), byte_order(&(int32_t){0x01020304}, sizeof(int32_t), 0x01),
             byte_order(&(double){1}, sizeof(double), 0x3f), 8 * sizeof(void *), _Alignof(int64_t));
}

char *dlai_identity(void) {
    return identity;
}

static void identity_of(comm members, int rank, char *text) {
    memcpy(text, identity, IDENTITY_BYTES);
    dlai_comm_broadcast(members, rank, text, IDENTITY_BYTES);
}

/* Only bytes are sent, which all ranks read alike. Every version must keep these messages as they are. */
static bool check_alike(failure *f, comm members) {
    char first[IDENTITY_BYTES];
    identity_of(members, 0, first);
    unsigned char differs = strcmp(first, identity) != 0;
    dlai_comm_allreduce(members, REDUCE_OR, DLA_BYTE, &differs, 1);
    for (int rank = 1; differs && rank < members.size; rank++) {
        char other[IDENTITY_BYTES];
        identity_of(members, rank, other);
        if (strcmp(first, other) != 0)
            return dlai_fail(
                f, DLA_ERR_UNSUPPORTED,
                "all ranks need the same version and data representation, but rank 0 runs %s and "
                "rank %d runs %s",
                first, rank, other);
    }
    return true;
}

comm dlai_greet(failure *f, comm programs) {
    comm members = programs.size > 1 ? dlai_comm_duplicate(programs) : programs;
    members.owned = members.owned && programs.size > 1;
    bool whole_job = members.size == dlai_comm_world().size && !dlai_comm_was_spawned();
    dlai_comm_check(f);
    if (f->status != DLA_OK || !check_alike(f, members) || (whole_job && !dlai_profile_start(f, members)))
        dlai_comm_free(&members);
    return members;
}
