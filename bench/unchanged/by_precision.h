/* ScaLAPACK's routines by their names without a precision. The program's `chosen.type` counts through s, d, c
 * and z. */
#pragma once

typedef void routine(const void *first, ...);

#define REAL(name) ps##name##_, pd##name##_
#define COMPLEX(name) pc##name##_, pz##name##_
#define FOUR(name) REAL(name), COMPLEX(name)

#define EITHER(symmetric, hermitian) ((routine *[]){REAL(symmetric), COMPLEX(hermitian)})[chosen.type]
#define P(name) EITHER(name, name)
