/* The first words between processes that are about to form a group. */
#pragma once

#include "dist/comm.h"

enum { IDENTITY_BYTES = 96 };

/* This process's version and data representation, in words. Tests overwrite it. */
char *dlai_identity(void);

/* Refuses processes whose identities differ, and starts the profile if they are all of the job's. Collective
 * over the program's communicator, with one verdict. */
bool dlai_greet(failure *f, comm programs);
