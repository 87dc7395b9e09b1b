/* The thread control of the BLAS that the build has found. Another BLAS is left alone, and has 0 threads. */
#pragma once

#include <stdint.h>

#if defined(BLAS_IS_FLEXIBLAS)
#define GET_THREADS flexiblas_get_num_threads
#define SET_THREADS flexiblas_set_num_threads
#define BLAS_THREAD_VARIABLES                                                                                \
    "FLEXIBLAS_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
#elif defined(BLAS_IS_MKL)
#define GET_THREADS MKL_Get_Max_Threads
#define SET_THREADS MKL_Set_Num_Threads
#define BLAS_THREAD_VARIABLES "MKL_NUM_THREADS",
#elif defined(BLAS_IS_OPENBLAS)
#define GET_THREADS openblas_get_num_threads
#define SET_THREADS openblas_set_num_threads
#define BLAS_THREAD_VARIABLES "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS",
#elif defined(BLAS_IS_BLIS)
#define GET_THREADS bli_thread_get_num_threads
#define SET_THREADS bli_thread_set_num_threads
#define BLAS_THREAD_VARIABLES "BLIS_NUM_THREADS",
#else
#define BLAS_THREAD_VARIABLES
#endif

#ifdef BLAS_IS_BLIS
typedef int64_t thread_count; /* -1 until one is chosen, which means 1 */
#else
typedef int thread_count;
#endif

#ifdef GET_THREADS
/* NOLINTBEGIN(readability-redundant-declaration): some vendors' headers have them too */
thread_count GET_THREADS(void);
void SET_THREADS(thread_count threads);
/* NOLINTEND(readability-redundant-declaration) */

static inline int get_blas_threads(void) {
    int threads = (int)GET_THREADS();
    return threads > 1 ? threads : 1;
}

static inline void set_blas_threads(int threads) {
    SET_THREADS(threads);
}
#else
static inline int get_blas_threads(void) {
    return 0;
}

static inline void set_blas_threads(int threads) {
    (void)threads;
}
#endif
