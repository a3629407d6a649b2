#define OUR_OWN_COPY 1
