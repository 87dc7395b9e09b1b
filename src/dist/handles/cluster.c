#include "dist/handles/cluster.h"

#include <stdlib.h>
#include <string.h>

/* A counting sort. */
void dlai_cluster_sort(cluster *k) {
    int *starts = k->spare;
    for (int rank = 0; rank < k->size; rank++)
        starts[k->host_of[rank]]++;
    k->hosts = k->crowd = 0;
    for (int host = 0, before = 0; host < k->size; host++) {
        int count = starts[host];
        k->hosts += count > 0;
        k->crowd = (int)max64(k->crowd, count);
        starts[host] = before;
        before += count;
    }
    for (int rank = 0; rank < k->size; rank++)
        k->by_host[starts[k->host_of[rank]]++] = rank;
    memset(starts, 0, (size_t)k->size * sizeof *starts);
}

/* The tables last as long as the group, so they do not count as a call's memory. */
cluster dlai_cluster_survey(failure *f, comm all, comm host, machine here, int64_t memory_share) {
    cluster k = {here, memory_share, all.size, .hosts = 1, .crowd = all.size};
    if (all.size == 1)
        return k;
    size_t count = 5 * (size_t)all.size;
    k.host_of = calloc(count, sizeof(int));
    if (!k.host_of)
        dlai_fail(f, DLA_ERR_MEMORY, "cannot get %zu bytes of memory", count * sizeof(int));
    int64_t least[2] = {memory_share, k.host_of != NULL};
    dlai_comm_allreduce(all, REDUCE_MIN, DLA_I64, least, 2);
    if (!k.host_of || !least[1])
        return k;
    k.memory = least[0];
    k.by_host = k.host_of + all.size;
    k.spare = k.by_host + all.size;
    dlai_comm_broadcast(all, 0, &k.machine, sizeof k.machine);
    k.host_of[all.rank] = all.rank;
    dlai_comm_broadcast(host, 0, &k.host_of[all.rank], sizeof(int));
    dlai_comm_allgather(all, k.host_of, sizeof(int));
    dlai_cluster_sort(&k);
    return k;
}

void dlai_cluster_free(cluster *k) {
    free(k->host_of);
    *k = (cluster){0};
}

void dlai_cluster_place(const cluster *k, int rows, int cols, int *ranks, int *positions) {
    for (int i = 0; i < k->size; i++) {
        int position = i < rows * cols ? i % rows * cols + i / rows : -1;
        positions[k->by_host[i]] = position;
        if (position >= 0)
            ranks[position] = k->by_host[i];
    }
}
