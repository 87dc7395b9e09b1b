/* What MPI really sends, collective operations included, by Open MPI's monitoring of its messages. */
#pragma once

#include <dla/dla.h>
#include <stdbool.h>

/* Ends the program if the call failed. */
void must(dla_status status);

/* Starts dla. The program is skipped under an MPI that does not count. */
void start_counting(void);

typedef struct traffic {
    double messages, bytes; /* the busiest rank's, sent and received */
    double one_way;         /* the most bytes that any rank sends, or receives */
    double between_hosts;   /* the bytes of all ranks */
} traffic;

/* Since the last call. Collective. `host_of` may be NULL. */
traffic take_traffic(int (*host_of)(int rank));

dla_matrix *random_matrix(dla_grid *grid, int rows, int cols, int block);
