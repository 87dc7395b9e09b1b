/* What this process may use: its host's memory, and the limits of its control group and of those above it. */
#pragma once

#include "core/common.h"

/* Amounts are in bytes, and in thousandths of a core. */
typedef enum resource { RESOURCE_MEMORY, RESOURCE_CPU } resource;

typedef struct limit {
    resource kind;
    uint64_t owner; /* the same in all of a host's processes that share it; 0 for the host itself */
    int64_t amount;
} limit;

enum { MAX_LIMITS = 16 };

typedef struct limit_list {
    int count;
    limit each[MAX_LIMITS]; /* the host's memory first */
    int64_t least_memory;
} limit_list;

/* They are read once. */
const limit_list *dlai_limits(void);

/* The bytes under one of them that the kernel cannot drop, whoever holds them. 0 for the host. */
int64_t dlai_memory_in_use(int which);

/* Reads them again, with /proc and the mounts beneath `root`. For tests. */
void dlai_read_limits(const char *root);
