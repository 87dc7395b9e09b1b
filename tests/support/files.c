#include "support/files.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

char *file_contents(const char *path, size_t *size) {
    struct stat found;
    FILE *stream = fopen(path, "rb");
    CHECK(stream && fstat(fileno(stream), &found) == 0);
    char *bytes = case_memory(found.st_size + 1, 1);
    *size = fread(bytes, 1, (size_t)found.st_size, stream);
    CHECK(fclose(stream) == 0);
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    return bytes;
}

dense read_values(const char *path, dla_type type) {
    dla_matrix *a;
    dla_grid *grid = draw_grid();
    dla_layout layout = draw_layout(grid);
    OK(dla_matrix_read(grid, path, type, &layout, &a));
    return values_of(keep(a));
}

void limit_file_size(int64_t bytes) {
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    limit.rlim_cur = bytes ? (rlim_t)bytes : limit.rlim_max;
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

bool has_leftover_files(void) {
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    glob_t leftovers;
    bool found = glob(temporary_path(".dla*"), 0, NULL, &leftovers) != GLOB_NOMATCH;
    globfree(&leftovers);
    return found;
}

void check_write_to_full_disk(const dla_matrix *a, const char *path, int64_t bytes, dense kept) {
    limit_file_size(bytes);
    dla_status status = dla_matrix_write(a, path, NULL);
    limit_file_size(0);
    FAILS(status, DLA_ERR_IO, "too large");
    CHECK(dense_equal(read_values(path, DLA_F64), kept));
    CHECK(!has_leftover_files());
}
