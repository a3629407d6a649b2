bool use();

int main() { return !use(); }
