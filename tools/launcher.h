/* -n, by way of MPI's launcher, which ends the whole job when a rank dies. The process that the user started
 * stays in front of it. */
#pragma once

#include "command.h"

bool needs_launcher(const invocation *in);

/* Runs the job, and returns its exit status. */
int launch(invocation *in, int argc, char **argv);
