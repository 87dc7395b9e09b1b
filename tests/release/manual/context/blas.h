dla_vector *x = NULL, *y = NULL;
dla_scalar energy;
