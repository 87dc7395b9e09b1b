#include "ops/algorithms.h"

typedef struct sequence {
    job job;
    job *first, *second;
} sequence;

static void run_both(job *self) {
    job_run(((sequence *)self)->first);
    job_run(((sequence *)self)->second);
}

job *dlai_sequence_prepare(call *c, job *first, job *second) {
    sequence *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (plan)
        *plan = (sequence){{run_both}, first, second};
    return (job *)plan;
}
