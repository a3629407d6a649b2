#include <stdio.h>

int Left(void);
int Right(void);

int main(int argc, char **argv) {
  printf("left=%d", Left());
  if (argc == 1) printf(" right=%d", Right());
  puts("");
  return 0;
}
