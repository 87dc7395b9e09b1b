#include "engine.h"

#include "report.h"
#include "workspace.h"
#include <stdatomic.h>

static server *const servers[] = {[GEMM] = serve_gemm,
                                  [SYRK] = serve_rank_update,
                                  [HERK] = serve_rank_update,
                                  [SYR2K] = serve_rank_update,
                                  [HER2K] = serve_rank_update,
                                  [SYMM] = serve_symm,
                                  [HEMM] = serve_symm,
                                  [GEADD] = serve_geadd,
                                  [TRMM] = serve_triangular,
                                  [TRSM] = serve_triangular,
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
                                  [TRTRS] = serve_trtrs,
                                  [GEQRF] = serve_qr,
                                  [GEQPF] = serve_qr,
                                  [GELQF] = serve_qr,
                                  [UNMQR] = serve_unmqr,
                                  [UNGQR] = serve_ungqr,
                                  [GELS] = serve_gels,
                                  [HEEV] = serve_heev,
                                  [HEEVD] = serve_heev,
                                  [HEEVR] = serve_selection,
                                  [EIGEN_EXPERT] = serve_selection,
                                  [HEGST] = serve_hegst,
                                  [GESVD] = serve_gesvd,
                                  [GEHRD] = serve_gehrd,
                                  [HSEQR] = serve_schur,
                                  [LAHQR] = serve_schur};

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
    if (!served && r.overflow.length)
        refuse_overflow(&r);
    else if (!served && !r.is_answered)
        call_fortran(called->original, arguments, size);
    report_call(called, served, r.place.me[ROWS] == 0 && r.place.me[COLS] == 0, began);
}

const engine dla_scalapack_engine = {connect_to_scalapack, answer};
