#include "dist/handles/greeting.h"
#include "support/harness.h"

#include <dla/mpi.h>
#include <string.h>

static void check_refused(const char *own_words, const char *other_words) {
    char *identity = dlai_identity();
    char original[IDENTITY_BYTES];
    memcpy(original, identity, IDENTITY_BYTES);
    const char *place = strstr(original, own_words);
    CHECK(place);
    if (world_rank() == world_size() - 1)
        snprintf(identity, IDENTITY_BYTES, "%.*s%s%s", (int)(place - original), original, other_words,
                 place + strlen(own_words));
    dla_grid *grid = dla_world();
    FAILS(dla_grid_from_comm(MPI_COMM_WORLD, 0, 0, &grid), DLA_ERR_UNSUPPORTED, other_words);
    CHECK(!grid && strstr(dla_error_message(), original) && strstr(dla_error_message(), "rank 2 runs"));
    memcpy(identity, original, IDENTITY_BYTES);
}

BRIEF_TEST(greeting, refuses_other_versions_and_representations) {
    check_refused(dla_version(), "99.0.1");
    check_refused("endian reals", "endian IBM reals");
    dla_grid *grid;
    OK(dla_grid_from_comm(MPI_COMM_WORLD, 0, 0, &grid));
    dla_grid_destroy(grid);
}
