extern int process_rows, process_cols, desc_a[9], desc_b[9];
extern double *local_a, *local_b;
