#include <pthread.h>

#include "bridge.h"

/* A key frees each thread's message when the thread ends, which _Thread_local would not. */
static pthread_key_t key;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void make_key(void) { pthread_key_create(&key, free); }

const char *hr_last_error(void) {
    pthread_once(&once, make_key);
    return pthread_getspecific(key);
}

void hr_internal_set_last_error(char *text) {
    free((char *)hr_last_error());
    pthread_setspecific(key, text);
}
