#include "support/listener.h"

#include "support/harness.h"
#include <string.h>

int listen_to(void *context, const char *task, double fraction) {
    listener *l = context;
    if (strcmp(task, "factor") == 0)
        return 0;
    CHECK(strcmp(task, l->task) == 0 && fraction >= l->latest && fraction <= 1 && l->latest < 1);
    l->longest_step = fmax(l->longest_step, fraction - l->latest);
    l->latest = fraction;
    return ++l->reports == l->cancels_at;
}
