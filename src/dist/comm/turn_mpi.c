/* Before version 5, Open MPI names a window's shared memory by the host, the job and a number that disjoint
 * communicators have in common. Two of them that make windows at once would get the same memory.
 *
 * The lock is the name of an abstract socket, which never listens. It needs no file, and ends with its
 * holder. */
#include "dist/comm/comm_mpi.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
static const bool names_collide = true;
#else
static const bool names_collide = false;
#endif

/* The pauses double, up to 3 s. */
enum { ATTEMPTS = 16, FIRST_PAUSE_MICROSECONDS = 100 };

static int try_host_lock(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = 1 + sprintf(address.sun_path + 1, "dla-window-%u-", getuid());
    gethostname(address.sun_path + length, sizeof address.sun_path - (size_t)length);
    int lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (lock >= 0 && bind(lock, (struct sockaddr *)&address, sizeof address) != 0)
        dlai_turn_end(&lock);
    return lock;
}

/* A group takes all of its hosts or none, since two that each held some would wait for ever. */
bool dlai_turn_take(comm c, int *lock) {
    *lock = -1;
    if (!names_collide)
        return true;
    comm host = dlai_comm_split_hosts(c);
    bool leads = host.rank == 0 && host.size > 1;
    dlai_comm_free(&host);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        *lock = leads ? try_host_lock() : -1;
        if (!holds_on_any_rank(c, leads && *lock < 0))
            return true;
        dlai_turn_end(lock);
        uint64_t chance = mix_bits((uint64_t)(dla_seconds() * 1e6) + (uint64_t)getpid());
        dlai_comm_broadcast(c, 0, &chance, sizeof chance);
        usleep((useconds_t)(chance % ((uint64_t)FIRST_PAUSE_MICROSECONDS << attempt)));
    }
    return false;
}

void dlai_turn_end(int *lock) {
    if (*lock >= 0)
        close(*lock);
    *lock = -1;
}
