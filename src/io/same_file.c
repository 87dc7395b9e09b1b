/* Ranks that find the same inode and times have one file, and normally all do. Otherwise each copy is read
 * through by the ranks that share it, and the digests are compared. */
#include "io/same_file.h"

#include "dist/handles/passes.h"
#include <sys/vfs.h>
#include <zlib.h>

enum { CHUNK = 1 << 20 };

typedef struct sighting {
    uint64_t identity;
    uint64_t digest; /* of this rank's chunks */
    int64_t size;
} sighting;

/* Without the device's number, which differs between the hosts that mount a file system. */
static uint64_t identity_of(const char *path, const struct stat *s) {
    struct statfs system = {0};
    statfs(path, &system);
    int64_t marks[] = {(int64_t)s->st_ino, s->st_size,        s->st_mtim.tv_sec,
                       s->st_mtim.tv_nsec, s->st_ctim.tv_sec, s->st_ctim.tv_nsec};
    uint64_t identity = crc32_z(0, (const Bytef *)&system.f_fsid, sizeof system.f_fsid);
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        identity = mix_bits(identity ^ (uint64_t)marks[i]);
    return identity;
}

static void digest_own_chunks(call *c, file *input, sighting *all, Bytef *chunk) {
    sighting *own = &all[c->comm.rank];
    int64_t place = 0, sharers = 0;
    for (int rank = 0; rank < c->comm.size; rank++) {
        place += all[rank].identity == own->identity && rank < c->comm.rank;
        sharers += all[rank].identity == own->identity;
    }
    for (int64_t i = place; i * CHUNK < own->size; i += sharers) {
        int64_t bytes = min64(CHUNK, own->size - i * CHUNK);
        if (dlai_file_read(input, i * CHUNK, chunk, bytes))
            own->digest += mix_bits((uint64_t)i << 32 | crc32_z(0, chunk, (size_t)bytes));
    }
}

static uint64_t digest_of_copy(const call *c, const sighting *all, int reader) {
    uint64_t sum = 0;
    for (int rank = 0; rank < c->comm.size; rank++)
        sum += all[rank].identity == all[reader].identity ? all[rank].digest : 0;
    return sum;
}

static void fail_differing(call *c, const file *input) {
    dlai_fail(
        &c->failure, DLA_ERR_IO,
        "%s is another file on rank %d than on rank 0; it must be on a file system that all ranks share",
        input->name, c->comm.rank);
}

static bool compare_copies(call *c, file *input, sighting *all) {
    Bytef *chunk = dlai_call_scratch(c, CHUNK, 1);
    if (all[c->comm.rank].size != all[0].size)
        fail_differing(c, input);
    if (!dlai_call_agree(c))
        return false;
    digest_own_chunks(c, input, all, chunk);
    if (!dlai_call_agree(c))
        return false;
    dlai_comm_allgather(c->comm, all, sizeof *all);
    if (digest_of_copy(c, all, c->comm.rank) != digest_of_copy(c, all, 0))
        fail_differing(c, input);
    return dlai_call_agree(c);
}

bool dlai_check_same_file(call *c, file *input, const struct stat *before) {
    sighting *all = dlai_call_zeros(c, c->comm.size, sizeof *all);
    struct stat now = {0};
    if (call_ok(c) && (stat(input->name, &now) != 0 || now.st_ino != before->st_ino))
        dlai_fail(&c->failure, DLA_ERR_IO, "%s was replaced while it was being opened", input->name);
    if (!dlai_call_agree(c))
        return false;
    all[c->comm.rank] = (sighting){identity_of(input->name, &now), .size = now.st_size};
    dlai_comm_allgather(c->comm, all, sizeof *all);
    for (int rank = 1; rank < c->comm.size; rank++)
        if (all[rank].identity != all[0].identity)
            return compare_copies(c, input, all);
    return true;
}
