/* A file that takes its target's place only when it is complete, by the rules of docs/files.md. */
#pragma once

#include "formats/format.h"
#include "formats/system.h"

typedef struct draft {
    char path[PATH_MAX + 64]; /* to write to; a pipe's or a device's own */
    char target[PATH_MAX];
    char lock_path[PATH_MAX + 32];
    FILE *lock;
    scratch apart; /* where the folder takes no draft */
    bool is_stream, is_archive;
} draft;

/* Waits for other writers of the target, so that none drops what another adds. Sets f->has_contents. */
bool begin_draft(array_file *f, draft *d, bool is_archive);
bool deliver_draft(array_file *f, draft *d);

/* After any begin_draft(). */
void end_draft(draft *d);
