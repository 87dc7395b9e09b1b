/* The first words between processes that are about to form a group. */
#pragma once

#include "dist/comm/comm.h"

enum { IDENTITY_BYTES = 96 };

/* This process's version and data representation, in words. Tests overwrite it. */
char *dlai_identity(void);

/* Refuses processes whose identities differ, and starts the profile if they are all of the job's. Collective
 * over the program's communicator, with one verdict. Returns a duplicate of it. While the caller keeps that,
 * the ranks can agree on a lack of further communicators; freeing it leaves one for the next greeting. */
comm dlai_greet(failure *f, comm programs);
