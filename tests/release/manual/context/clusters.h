void work(dla_grid *grid);
