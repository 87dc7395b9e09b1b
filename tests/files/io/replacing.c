/* What a write does to the file, link or descriptor that is there already. */
#include "support/files.h"
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

enum { OTHER_USER = 12345, OTHER_GROUP = 23456 };

static const char *const names[] = {"a.mtx", "a.npy", NULL};

#define ON_FIRST_RANK(condition)                                                                             \
    (CHECK(world_rank() > 0 || (condition)), OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL)))

static int folder_syncs;
static bool has_locks = true;

/* These two stand in for the C library's. */
int fsync(int fd) {
    struct stat found;
    folder_syncs += fstat(fd, &found) == 0 && S_ISDIR(found.st_mode);
    return (int)syscall(SYS_fsync, fd);
}

int flock(int fd, int operation) {
    errno = ENOSYS;
    return has_locks ? (int)syscall(SYS_flock, fd, operation) : -1;
}

static dense write_random(const char *path) {
    dense values = dense_random(DLA_F64, 30, 20);
    OK(dla_matrix_write(place(NULL, DLA_F64, values), path, NULL));
    return values;
}

static void check_round_trip(const char *written, const char *read) {
    dense values = write_random(written);
    CHECK(dense_equal(read_values(read, DLA_F64), values));
}

static struct stat status_of(const char *path) {
    struct stat found;
    CHECK(lstat(path, &found) == 0);
    return found;
}

BRIEF_TEST(replacing, links_stay) {
    ON_FIRST_RANK(mkdir(temporary_path("far"), 0777) == 0 &&
                  symlink("end", temporary_path("far/middle")) == 0);
    for (const char *const *name = names; *name; name++) {
        const char *link = temporary_path(*name);
        ON_FIRST_RANK(symlink("far/middle", link) == 0);
        check_round_trip(link, temporary_path("far/end"));
        check_round_trip(link, temporary_path("far/end"));
        CHECK(S_ISLNK(status_of(link).st_mode) && S_ISLNK(status_of(temporary_path("far/middle")).st_mode));
        OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        ON_FIRST_RANK(unlink(temporary_path("far/end")) == 0);
    }
    ON_FIRST_RANK(unlink(temporary_path("far/middle")) == 0 && rmdir(temporary_path("far")) == 0);
    FAILS(dla_matrix_check_write(dla_world(), temporary_path("a.npy"), NULL), DLA_ERR_IO, "No such file");
}

BRIEF_TEST(replacing, identity_stays_and_folder_is_synced) {
    for (const char *const *name = names; *name; name++) {
        const char *path = temporary_file(*name, "old", 3);
        ON_FIRST_RANK((geteuid() != 0 || chown(path, OTHER_USER, OTHER_GROUP) == 0) &&
                      chmod(path, 02674) == 0);
        bool has_attribute = world_rank() == 0 && setxattr(path, "user.origin", "lab", 3, 0) == 0;
        struct stat before = status_of(path);
        folder_syncs = 0;
        check_round_trip(path, path);
        struct stat after = status_of(path);
        CHECK(after.st_uid == before.st_uid && after.st_gid == before.st_gid &&
              after.st_mode == before.st_mode);
        CHECK(after.st_ino != before.st_ino && folder_syncs == (world_rank() == 0));
        CHECK(!has_attribute || getxattr(path, "user.origin", NULL, 0) == 3);
    }
}

BRIEF_TEST(replacing, descriptors_are_written_where_they_stand) {
    const char *log = temporary_file("log", "before\n", 7);
    int descriptor = open(log, O_WRONLY);
    CHECK(dup2(descriptor, 200) == 200 && lseek(200, 0, SEEK_END) == 7);
    ON_FIRST_RANK(symlink("/dev/fd/200", temporary_path("link.npy")) == 0);
    dla_matrix *a = place(NULL, DLA_F64, dense_constant(1, 1, 2));
    OK(dla_matrix_write(a, "/proc/self/fd/200", NULL));
    ON_FIRST_RANK(write(200, "after\n", 6) == 6);
    OK(dla_matrix_write(a, temporary_path("link.npy"), NULL));
    static const char text[] = "before\n%%MatrixMarket matrix array real general\n1 1\n2\nafter\n";
    size_t size;
    const char *bytes = file_contents(log, &size);
    CHECK(size == strlen(text) + 136 && memcmp(bytes, text, strlen(text)) == 0);
    CHECK(dense_equal(read_values(temporary_file("tail", bytes + strlen(text), 136), DLA_F64), values_of(a)));
    CHECK(dup2(open(log, O_RDONLY), 200) == 200);
    FAILS(dla_matrix_write(a, "/dev/fd/200", NULL), DLA_ERR_IO, "Bad file descriptor");
}

static char draft_name[PATH_MAX];

/* On NFS every lock is a lock on bytes, so any that the writer held would block those of MPI-IO. */
static int inspect_draft(void *context, const char *task, double fraction) {
    (void)task;
    glob_t drafts;
    if (fraction < 1 && glob(context, 0, NULL, &drafts) == 0) {
        snprintf(draft_name, sizeof draft_name, "%s", drafts.gl_pathv[drafts.gl_pathc - 1]);
        globfree(&drafts);
        int descriptor = open(draft_name, O_WRONLY);
        CHECK(flock(descriptor, LOCK_EX | LOCK_NB) == 0 && close(descriptor) == 0);
    }
    return 0;
}

static char *draft_of_next_write(const char *path) {
    draft_name[0] = '\0';
    dla_set_progress(world_rank() == 0 ? inspect_draft : NULL, (void *)temporary_path(".dla-*"));
    OK(dla_matrix_write(lay(dla_world(), DLA_F64, NULL, dense_identity(9)), path, NULL));
    dla_set_progress(NULL, NULL);
    CHECK(world_rank() > 0 || draft_name[0]);
    return memcpy(case_memory(PATH_MAX, 1), draft_name, PATH_MAX);
}

static bool make_file(const char *path, time_t age) {
    struct timespec then = {time(NULL) - age, 0};
    int descriptor = open(path, O_WRONLY | O_CREAT, 0666);
    return futimens(descriptor, (struct timespec[]){then, then}) == 0 && close(descriptor) == 0;
}

BRIEF_TEST(replacing, drafts_are_new_unlocked_and_cleared_away) {
    const char *path = temporary_path("a.npy");
    char *lock = draft_of_next_write(path);
    const char *draft = draft_of_next_write(path);
    ON_FIRST_RANK(strcmp(lock, draft) != 0);
    if (world_rank() == 0)
        *strrchr(lock, '-') = '\0';

    ON_FIRST_RANK(make_file(lock, 0) && make_file(draft, 0));
    int live_writer = world_rank() == 0 ? open(lock, O_WRONLY) : -1;
    ON_FIRST_RANK(flock(live_writer, LOCK_EX) == 0);
    check_round_trip(path, path);
    ON_FIRST_RANK(access(draft, F_OK) == 0 && close(live_writer) == 0);
    check_round_trip(path, path);
    CHECK(!has_leftover_files());

    has_locks = false;
    for (time_t days = 0; days <= 2; days += 2) {
        OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        ON_FIRST_RANK(make_file(lock, days * 24 * 3600) && make_file(draft, 0));
        check_round_trip(path, path);
        CHECK(has_leftover_files() == (days == 0));
    }
}

BRIEF_TEST(replacing, checks_change_nothing) {
    dla_grid *world = dla_world();
    for (const char *const *name = names; *name; name++) {
        const char *path = temporary_path(*name);
        OK(dla_matrix_check_write(world, path, NULL));
        OK(dla_factors_check_save(world, path));
        CHECK(access(path, F_OK) != 0 && !has_leftover_files());
        OK(dla_grid_barrier(world, DLA_SCOPE_ALL));
        SURVIVES_ALLOCATION_FAILURES(dla_matrix_check_write(world, temporary_file(*name, "old", 3), NULL));
        CHECK(status_of(path).st_size == 3);
    }
    ON_FIRST_RANK(mkfifo(temporary_path("unread"), 0666) == 0);
    OK(dla_matrix_check_write(world, temporary_path("unread"), NULL));
    FAILS(dla_matrix_check_write(world, temporary_path(""), NULL), DLA_ERR_IO, "Is a directory");
    FAILS(dla_factors_check_save(world, temporary_path("a.mtx/b")), DLA_ERR_IO, "Not a directory");
    FAILS(dla_matrix_check_write(world, temporary_path("a.mtx"), &(dla_write_options){.flat = 1}),
          DLA_ERR_ARGUMENT, "end in .npy");
    FAILS(dla_matrix_write(place(NULL, DLA_F64, dense_identity(2)), temporary_path("a.CSV"), NULL),
          DLA_ERR_UNSUPPORTED, "does not write .csv");
    check_round_trip(temporary_path("a.dat"), temporary_path("a.dat"));
}
