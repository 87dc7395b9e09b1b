C     A LAPACK program gone parallel. A is distributed, so each rank
C     sets its own part. B is not, so it is the same on every rank.
      PROGRAM PREFIX
      INCLUDE 'dla.inc'
      INTEGER N
      PARAMETER (N = 200)
      INTEGER GRID, HA, IPIV(N), I, J, IL, JL, INFO
      DOUBLE PRECISION A(N, N), B(N)
      SAVE A

      CALL DLA_DISTRIBUTE(0, DLA_F64, N, N, 0, A, N, N, INFO)

C     A handle on the same array tells which entries are here.
      CALL DLA_WORLD(GRID, INFO)
      CALL DLA_MATRIX_WRAP(GRID, DLA_F64, N, N, 0, A, N, HA, INFO)
      DO 20 J = 1, N
         CALL DLA_MATRIX_LOCAL_COL(HA, J, JL, INFO)
         DO 10 I = 1, N
            CALL DLA_MATRIX_LOCAL_ROW(HA, I, IL, INFO)
            IF (IL.GT.0 .AND. JL.GT.0) A(IL, JL) = MIN(I, J)
   10    CONTINUE
         B(J) = J
   20 CONTINUE
      CALL DLA_MATRIX_DESTROY(HA, INFO)

      CALL DLA_DGESV(N, 1, A, N, IPIV, B, N, INFO)

C     B was A's last column.
      IF (INFO.NE.0) STOP 1
      B(N) = B(N) - 1
      DO 30 I = 1, N
         IF (.NOT.(ABS(B(I)).LT.1D-10)) STOP 2
   30 CONTINUE
      END
