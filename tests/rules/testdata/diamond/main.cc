int middle();
int main() { return middle() == 42 ? 0 : 1; }
