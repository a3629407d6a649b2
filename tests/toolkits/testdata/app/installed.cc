#include <hipblas/hipblas.h>
#include <other.h>
int main() { return hipblas() + other() - 2; }
