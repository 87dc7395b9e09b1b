#include "engine.h"

#include "report.h"
#include "request.h"
#include <stdatomic.h>

static server *const servers[] = {[GEMM] = serve_gemm,
                                  [SYRK] = serve_syrk,
                                  [HERK] = serve_herk,
                                  [TRMM] = serve_trmm,
                                  [TRSM] = serve_trsm,
                                  [GEMR2D] = serve_gemr2d,
                                  [GETRF] = serve_getrf,
                                  [GETRS] = serve_getrs,
                                  [GESV] = serve_gesv,
                                  [GETRI] = serve_getri,
                                  [POTRF] = serve_potrf,
                                  [POTRS] = serve_potrs,
                                  [POSV] = serve_posv,
                                  [POTRI] = serve_potri,
                                  [TRTRI] = serve_trtri,
                                  [GEQRF] = serve_geqrf,
                                  [GELS] = serve_gels,
                                  [EIGEN_ALL] = serve_heevd,
                                  [EIGEN_EXPERT] = serve_heevx_or_hegvx,
                                  [GESVD] = serve_gesvd};

static void answer(routine *called, void *arguments, size_t size) {
    /* Contexts share grids, so only one thread is served at a time. */
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    bool second = atomic_flag_test_and_set(&busy);
    request r = {called, called->type, arguments, size, .objection = second};
    double began = report_clock();
    bool served = servers[called->family](&r, arguments);
    request_close(&r);
    if (!second)
        atomic_flag_clear(&busy);
    if (!served && !r.refused)
        call_fortran(called->original, arguments, size);
    report_call(called, served, r.place.me[ROWS] == 0 && r.place.me[COLS] == 0, began);
}

const engine dla_scalapack_engine = {connect_to_scalapack, answer};
