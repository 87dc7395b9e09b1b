/* The limits of control groups, in a mock of /proc and /sys. */
#include "core/limits.h"
#include "core/threads.h"
#include "dist/handles/sharing.h"
#include "support/samples.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MB = 1 << 20 };

static const char *const V2 =
    "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";
static const char *const V1 = "35 25 0:30 / /sys/cpuset rw - cgroup cgroup rw,cpuset\n"
                              "36 25 0:31 / /sys/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                              "37 25 0:32 / /sys/my\\040memory rw shared:9 - cgroup none rw,memory\n"
                              "38 25 0:33 / /sys/unified rw - cgroup2 cgroup2 rw\n";

static int tree;

/* Every rank has a /proc of its own, and a link to the common /sys. Ranks may write one file alike. */
static const char *in_tree(const char *path) {
    char name[200];
    snprintf(name, sizeof name, "%d/%d/%s", tree, world_rank(), path);
    char *whole = (char *)temporary_path(name);
    for (char *slash = whole; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(whole, 0700);
    }
    return whole;
}

PRINTF_LIKE(2) static void put(const char *path, const char *format, ...) {
    char named[200];
    size_t before = strcspn(path, "#"); /* which stands for the rank */
    snprintf(named, sizeof named, "%.*s%d%s", (int)before, path, world_rank(),
             path[before] ? path + before + 1 : "");
    FILE *file = fopen(in_tree(path[before] ? named : path), "w");
    va_list values;
    va_start(values, format);
    CHECK(file && vfprintf(file, format, values) >= 0 && fclose(file) == 0);
    va_end(values);
}

static void start_tree(const char *mounts) {
    tree++;
    mkdir(in_tree("../sys"), 0700);
    CHECK(symlink("../sys", in_tree("sys")) == 0);
    put("proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n%s", mounts);
}

static void enter_tree(void) {
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    dlai_read_limits(in_tree(""));
    dlai_share_host(dla_world()->group);
}

static int64_t cpu_share(void) {
    return dlai_even_shares(dla_world()->group->host).cpu;
}

/* So many megabytes on each rank, or on rank 0 alone. */
static dla_status take(int64_t megabytes, bool on_each) {
    dla_grid *line;
    dla_matrix *a;
    OK(dla_grid_create(dla_world(), 1, 0, &line));
    dla_status status = dla_matrix_create(keep_grid(line), DLA_F64, megabytes * MB / 8,
                                          on_each ? world_size() : 1, &(dla_layout){.block_cols = 1}, &a);
    dla_matrix_destroy(a);
    return status;
}

/* A job with 100 MB and two cores' time for each rank. */
static void check_job(void) {
    enter_tree();
    CHECK(dlai_host_memory() == 100L * MB * world_size() && cpu_share() == 2000);
    OK(take(90, true));
    OK(take(90L * world_size(), false));
    FAILS(take(110, true), DLA_ERR_MEMORY, world_size() > 1 ? "control group" : "may use");
}

BRIEF_TEST(limits, cgroup_v2_as_slurm_nests_it) {
    start_tree(V2);
    put("proc/self/cgroup", "0::/slurm/job/step/task_%d\n", world_rank());
    put("sys/fs/cgroup/slurm/memory.max", "%ld\n", 1000L * MB);
    put("sys/fs/cgroup/slurm/job/memory.max", "%ld\n", 100L * MB * world_size());
    put("sys/fs/cgroup/slurm/job/cpu.max", "%d 50000\n", 100000 * world_size());
    put("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
    put("sys/fs/cgroup/slurm/job/step/task_#/cpu.max", "max 100000\n");
    check_job();

    /* Cached files can be dropped, and the program's own memory cannot. */
    put("sys/fs/cgroup/slurm/job/memory.stat", "anon %ld\nfile 9999999999\nshmem %ld\nanon_thp 0\n",
        30L * MB * world_size(), 20L * MB * world_size());
    enter_tree();
    OK(take(45, true));
    FAILS(take(55, true), DLA_ERR_MEMORY, "control group");

    put("sys/fs/cgroup/slurm/job/step/task_#/memory.max", "%d\n", 30 * MB);
    put("sys/fs/cgroup/slurm/job/step/task_#/cpu.max", "150000 100000\n");
    enter_tree();
    CHECK(cpu_share() == 1500);
    OK(take(25, true));
    FAILS(take(35, false), DLA_ERR_MEMORY, "may use 31457280");
}

BRIEF_TEST(limits, cgroup_v1) {
    start_tree(V1);
    put("proc/self/cgroup",
        "5:cpuset:/\n4:cpu,cpuacct:/job\n3:memory:/flat/job/task_%d\n1:name=systemd:/a\n0::/\n",
        world_rank());
    put("sys/my memory/flat/memory.limit_in_bytes", "%d\n", MB);
    put("sys/my memory/flat/memory.use_hierarchy", "0\n");
    put("sys/my memory/flat/job/memory.limit_in_bytes", "%ld\n", 100L * MB * world_size());
    put("sys/my memory/flat/job/task_#/memory.limit_in_bytes", "9223372036854771712\n");
    put("sys/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("sys/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("sys/cpu,cpuacct/job/cpu.cfs_quota_us", "%d\n", 200000 * world_size());
    put("sys/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    check_job();
    put("sys/my memory/flat/job/memory.stat", "rss 0\ntotal_rss_huge 0\ntotal_rss %ld\n",
        50L * MB * world_size());
    enter_tree();
    FAILS(take(55, true), DLA_ERR_MEMORY, "control group");
}

/* Each rank sees its own group under the same name, and nothing above it. */
BRIEF_TEST(limits, cgroup_of_a_container) {
    start_tree("30 23 0:26 / /own rw - cgroup2 cgroup2 rw\n");
    put("proc/self/cgroup", "0::/\n");
    put("own/memory.max", "%d\n", 100 * MB);
    put("own/cpu.max", "200000 100000\n");
    enter_tree();
    CHECK(cpu_share() == 2000);
    OK(take(90, true));
    FAILS(take(110, false), DLA_ERR_MEMORY, "may use");

    start_tree("30 23 0:26 /docker/a /wrong rw - cgroup cgroup rw,memory\n31 23 0:26 /docker/ab /own rw - "
               "cgroup cgroup rw,memory\n");
    put("proc/self/cgroup", "3:memory:/docker/ab\n");
    put("wrong/memory.limit_in_bytes", "%d\n", MB);
    put("own/memory.limit_in_bytes", "9223372036854771712\n");
    put("own/memory.stat", "cache 0\nhierarchical_memory_limit %d\n", 70 * MB);
    enter_tree();
    CHECK(dlai_host_memory() == 70L * MB && cpu_share() == INT64_MAX);

    start_tree("damaged - cgroup2 \n");
    put("proc/self/cgroup", "nonsense\n0::/gone\n");
    enter_tree();
    CHECK(dlai_host_memory() == sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

TEST_ON(limits, cgroup_quota_lowers_the_threads, 1) {
    unsetenv("OMP_NUM_THREADS");
    start_tree(V2);
    put("proc/self/cgroup", "0::/\n");
    int32_t usable[MAX_CORES];
    int cores = 0;
    dlai_mark_usable_cores(usable);
    for (int core = 0; core < MAX_CORES; core++)
        cores += usable[core];
    dlai_restore_threads(4);
    bool has_threads = dla_blas_threads() > 1;
    for (int halves = 5; halves > 0 && has_threads; halves -= 2) {
        dlai_restore_threads(4);
        put("sys/fs/cgroup/cpu.max", "%d 100000\n", 50000 * halves);
        enter_tree();
        CHECK_THAT(dla_blas_threads() == min64(cores, max64(1, halves / 2)), "%d threads for %d half cores",
                   dla_blas_threads(), halves);
    }
}
