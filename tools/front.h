/* The process in front of the launcher lends its descriptors to the ranks on its host, and rank 0 tells it
 * the exit status. So stdin, stdout, a shell's <(...) and failures behave as they do on one process, where a
 * launcher would close descriptors, hide a full disk and take a failure for a crash. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* It holds the name of the front's socket. */
#define FRONT_VARIABLE "DLA_FRONT"

typedef struct front {
    int door;   /* a listening socket */
    int record; /* a file in memory */
} front;

typedef struct front_record {
    pid_t first_rank; /* 0 until MPI has started */
    bool finished;
    int exit_status;
} front_record;

/* In the front. Opening sets the variable, and leaves the cause of a failure in errno. */
bool open_front(front *f);
void admit_rank(const front *f);
front_record read_front(const front *f);

/* In a rank, before it opens anything. Returns whether the job has a front, on this host or another. */
bool join_front(void);

/* In rank 0. Returns whether a front is there to hear it. */
bool tell_front(front_record news);
