#include "front.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A message holds up to 253 descriptors. */
enum { MOST_LENT = 250 };

/* The record's descriptor, and then others with the numbers that they have in the front. */
typedef struct loan {
    int numbers[MOST_LENT + 1];
    struct iovec text;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE((MOST_LENT + 1) * sizeof(int))];
    struct msghdr message;
} loan;

static int borrowed_record = -1;

static void frame(loan *l, size_t count) {
    l->text = (struct iovec){l->numbers, count * sizeof(int)};
    l->message = (struct msghdr){.msg_iov = &l->text,
                                 .msg_iovlen = 1,
                                 .msg_control = l->control,
                                 .msg_controllen = CMSG_SPACE(count * sizeof(int))};
}

/* A name that begins with a zero byte leaves no file behind. */
static struct sockaddr_un address_of(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
    return address;
}

static bool peer_is_same_user(int connection) {
    struct ucred peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == geteuid();
}

bool open_front(front *f) {
    uint64_t token;
    char name[32];
    if (getrandom(&token, sizeof token, 0) != sizeof token)
        return false;
    snprintf(name, sizeof name, "dla-%016" PRIx64, token);
    struct sockaddr_un address = address_of(name);
    f->door = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    f->record = memfd_create("dla", MFD_CLOEXEC);
    return f->door >= 0 && f->record >= 0 &&
           bind(f->door, (struct sockaddr *)&address, sizeof address) == 0 &&
           listen(f->door, SOMAXCONN) == 0 && setenv(FRONT_VARIABLE, name, true) == 0;
}

/* A rank is in the background, so only the launcher can read the terminal for it. */
void admit_rank(const front *f) {
    loan l = {.numbers = {f->record}};
    size_t count = 1;
    for (int number = isatty(STDIN_FILENO) ? 1 : 0; number < MOST_LENT; number++)
        if (fcntl(number, F_GETFD) == 0)
            l.numbers[count++] = number;
    frame(&l, count);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&l.message);
    *rights = (struct cmsghdr){CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), l.numbers, count * sizeof(int));
    int connection = accept4(f->door, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0)
        return;
    if (peer_is_same_user(connection))
        sendmsg(connection, &l.message, MSG_NOSIGNAL);
    close(connection);
}

front_record read_front(const front *f) {
    front_record record;
    return pread(f->record, &record, sizeof record, 0) == sizeof record ? record : (front_record){0};
}

static int move_aside(int descriptor) {
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, MOST_LENT);
    close(descriptor);
    return moved;
}

/* The launcher's own streams stay open, since it may take their end for the rank's. Its other descriptors
 * keep their numbers. */
static void take_loan(const loan *l, size_t count) {
    int received[MOST_LENT + 1];
    memcpy(received, l->control + CMSG_LEN(0), count * sizeof(int));
    for (size_t i = 0; i < count; i++)
        received[i] = move_aside(received[i]);
    borrowed_record = received[0];
    for (size_t i = 1; i < count; i++) {
        if (l->numbers[i] <= STDERR_FILENO)
            move_aside(l->numbers[i]);
        if (fcntl(l->numbers[i], F_GETFD) < 0)
            dup2(received[i], l->numbers[i]);
        close(received[i]);
    }
}

bool join_front(void) {
    const char *name = getenv(FRONT_VARIABLE);
    if (!name)
        return false;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL); /* the launcher's mask has SIGTERM */
    struct sockaddr_un address = address_of(name);
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    loan l;
    frame(&l, MOST_LENT + 1);
    bool connected = connect(connection, (struct sockaddr *)&address, sizeof address) == 0;
    ssize_t bytes = connected && peer_is_same_user(connection) ? recvmsg(connection, &l.message, 0) : 0;
    close(connection);
    if (bytes > 0 && !(l.message.msg_flags & MSG_CTRUNC))
        take_loan(&l, (size_t)bytes / sizeof(int));
    return true;
}

bool tell_front(front_record news) {
    return pwrite(borrowed_record, &news, sizeof news, 0) == sizeof news;
}
