C     Solves a system that every rank knows, on any number of ranks.
      PROGRAM SOLVE
      INCLUDE 'dla.inc'
      INTEGER N
      PARAMETER (N = 300)
      INTEGER GRID, RANK, A, B, F, I, J, INFO
      DOUBLE PRECISION X(N), ERROR, KERNEL
      EXTERNAL FILL

C     The right-hand side that makes every unknown 1.
      DO 20 I = 1, N
         X(I) = 0
         DO 10 J = 1, N
            X(I) = X(I) + KERNEL(I, J)
   10    CONTINUE
   20 CONTINUE

      CALL DLA_INIT(INFO)
      CALL DLA_WORLD(GRID, INFO)
      CALL DLA_GRID_RANK(GRID, RANK, INFO)
      CALL DLA_MATRIX_CREATE(GRID, DLA_F64, N, N, 0, A, INFO)
      CALL DLA_MATRIX_CREATE(GRID, DLA_F64, N, 1, 0, B, INFO)
      CALL DLA_MATRIX_FILL(A, FILL, 0, INFO)
      CALL DLA_MATRIX_SCATTER(B, 0, X, N, INFO)
      CALL DLA_FACTOR(A, DLA_LU, 0, F, INFO)
      CALL NEED(INFO)
      CALL DLA_SOLVE(F, DLA_NO_TRANS, B, B, INFO)
      CALL NEED(INFO)
      CALL DLA_MATRIX_GATHER(B, DLA_ALL_RANKS, X, N, INFO)
      CALL DLA_FACTORS_DESTROY(F, INFO)
      CALL DLA_MATRIX_DESTROY(A, INFO)
      CALL DLA_MATRIX_DESTROY(B, INFO)
      CALL DLA_FINALIZE(INFO)

      ERROR = 0
      DO 30 I = 1, N
         ERROR = ERROR + ABS(X(I) - 1)
   30 CONTINUE
      IF (RANK.EQ.0) PRINT *, 'sum of errors', ERROR
      IF (.NOT.(ERROR.LT.1D-10)) STOP 1
      END

      DOUBLE PRECISION FUNCTION KERNEL(I, J)
      INTEGER I, J
      KERNEL = 1/(I - J + 0.5D0)
      END

C     dla calls this for each block that this rank holds.
      SUBROUTINE FILL(UNUSED, ROW, COL, M, N, BLOCK, LD, FAILED)
      INTEGER UNUSED, ROW, COL, M, N, LD, FAILED, I, J
      DOUBLE PRECISION BLOCK(LD, *), KERNEL
      DO 20 J = 1, N
         DO 10 I = 1, M
            BLOCK(I, J) = KERNEL(ROW + I - 1, COL + J - 1)
   10    CONTINUE
   20 CONTINUE
      END

      SUBROUTINE NEED(STATUS)
      INTEGER STATUS, INFO
      CHARACTER*200 TEXT
      IF (STATUS.EQ.0) RETURN
      CALL DLA_ERROR_MESSAGE(TEXT, INFO)
      PRINT *, TEXT
      STOP 1
      END
