/* The two passes of a call, and its arena. */
#include "dist/handles/passes.h"
#include "support/harness.h"

static const int64_t MEGABYTE = 1 << 20;

static char *stage(call *c, int64_t bytes) {
    RELEASE_ON_RETURN(c);
    char *scratch = dlai_call_zeros(c, bytes, 1);
    CHECK((scratch != NULL) == call_runs(c));
    return scratch;
}

BRIEF_TEST(passes, the_peak_is_the_largest_stage) {
    call c;
    dlai_call_begin(&c, "stages", dla_world());
    int64_t before = dlai_bytes_held(), passes = 0;
    dlai_take_peak_bytes();
    for (; dlai_next_pass(&c); passes++) {
        char *first = stage(&c, 2 * MEGABYTE);
        CHECK(stage(&c, 3 * MEGABYTE) == first && stage(&c, MEGABYTE) == first);
    }
    OK(dlai_call_end(&c));
    int64_t peak = dlai_take_peak_bytes() - before;
    CHECK(passes == 2 && peak >= 3 * MEGABYTE && peak < 3 * MEGABYTE + 4096);
}

static dla_status ask_too_much(bool optional, int *runs) {
    call c;
    dlai_call_begin(&c, "stages", dla_world());
    while (dlai_next_pass(&c)) {
        bool copies = !optional || dlai_call_permits_copy(&c);
        stage(&c, copies && world_rank() == world_size() - 1 ? dlai_host_memory() + 1 : 1);
        *runs += call_runs(&c) && !copies;
    }
    return dlai_call_end(&c);
}

BRIEF_TEST(passes, one_rank_without_memory_decides_for_all) {
    int runs = 0;
    FAILS(ask_too_much(false, &runs), DLA_ERR_MEMORY, "bytes of memory");
    OK(ask_too_much(true, &runs));
    CHECK(runs == 1);
}

BRIEF_TEST(passes, leaving_the_first_is_a_failure) {
    call c;
    dlai_call_begin(&c, "stages", dla_world());
    CHECK(dlai_next_pass(&c));
    FAILS(dlai_call_end(&c), DLA_ERR_STATE, "never run");
}
