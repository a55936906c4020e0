/* What the library's Go and C halves share. It is not installed. */
#ifndef HEADRACE_BRIDGE_H
#define HEADRACE_BRIDGE_H

#include <stdlib.h>
#include <string.h>

#include "headrace.h"

/* cgo cannot write const, but keeps a typedef's. */
typedef const char const_char;
typedef const uint8_t const_byte;
typedef const hr_host_policy const_policy;
typedef const hr_options const_options;
typedef const hr_ir_plan const_plan;

struct hr_pipeline {
    uintptr_t handle;
};

struct hr_ir_plan {
    uintptr_t handle;
};

typedef struct {
    const char *name;
    hr_type type;
    const bool *nulls;
    /* A double's bits, or for strings where each starts in text, with one more for the end. */
    const int64_t *values;
    const char *text;
} bridge_column;

struct hr_batch {
    size_t rows, cols;
    const bridge_column *columns;
};

/* Takes a string from malloc, or NULL. */
void hr_internal_set_last_error(char *text);

/* Go cannot call through a pointer. */
typedef int (*resolve_fn)(const char *logical, char *out, size_t out_size, void *user);

static inline int call_sink(hr_pipeline_sink_fn f, int channel, const void *data, size_t len, uintptr_t user) {
    return f(channel, data, len, (void *)user);
}

static inline int call_batch_sink(hr_pipeline_batch_sink_fn f, const hr_batch *batch, uintptr_t user) {
    return f(batch, (void *)user);
}

static inline int call_progress(hr_pipeline_progress_fn f, const hr_pipeline_progress *progress, uintptr_t user) {
    return f(progress, (void *)user);
}

static inline int call_resolve(resolve_fn f, const char *logical, void *out, size_t size, uintptr_t user) {
    return f(logical, out, size, (void *)user);
}

static inline uintptr_t user_of(const hr_host_policy *policy) { return (uintptr_t)policy->user; }

#endif
