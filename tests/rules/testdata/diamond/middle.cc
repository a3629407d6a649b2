int top(int*);
int host_only();
int middle() { return top(nullptr) + host_only(); }
