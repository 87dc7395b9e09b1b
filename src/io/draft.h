/* A hidden file beside the one that it is to replace. Its name is never used twice, since NFS clients go on
 * taking a name for the file that it once meant. All of this is local. */
#pragma once

#include <limits.h>
#include <sys/types.h>

typedef struct draft {
    char path[PATH_MAX + 64];
    char lock_path[PATH_MAX + 32];
    int lock;
} draft;

/* Removes the drafts of the same target that killed processes have left. Returns a descriptor, or -1 with the
 * cause in errno. */
int dlai_draft_create(draft *d, const char *target, mode_t mode);

/* Removes the draft, unless it has been renamed. */
void dlai_draft_end(draft *d);
