void check(dla_status status);
int is_root(void);
