int matches_header(void);

int main(void) { return !matches_header(); }
