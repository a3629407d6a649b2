int first(int*);
int second(int*);
int main() { return first(nullptr) + second(nullptr) == 2 ? 0 : 1; }
