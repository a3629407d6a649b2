#ifdef __cplusplus
extern "C" {
#endif
long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i, double j, int count, ...);
const char* sum_error(void);
#ifdef __cplusplus
}
#endif
