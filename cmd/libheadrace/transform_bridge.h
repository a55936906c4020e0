/* What the Go and C halves of prepared transforms share. It is not installed. */
#ifndef HEADRACE_TRANSFORM_BRIDGE_H
#define HEADRACE_TRANSFORM_BRIDGE_H

#include "bridge.h"
#include "headrace_transform.h"

typedef const hr_transform_recipe const_recipe;
typedef const hr_transform_plan const_transform_plan;
typedef const hr_transform_limits_v1 const_limits;
typedef const hr_transform_runtime_v1 const_runtime;
typedef const hr_schema_view_v1 const_schema_view;
typedef const hr_table_view_v1 const_table_view;
typedef const hr_transform_schema const_schema;
typedef const hr_transform_error const_error;

struct hr_transform_schema {
    size_t count;
    hr_field_view_v1 *fields;
};

/* Each object starts with the handle of its Go value. */
struct hr_transform_recipe {
    uintptr_t handle;
};

struct hr_transform_analyzer {
    uintptr_t handle;
};

struct hr_transform_apply {
    uintptr_t handle;
};

struct hr_transform_plan {
    uintptr_t handle;
    hr_transform_schema schemas[2];
};

struct hr_transform_error {
    hr_transform_code code;
    char *message;
};

static inline int call_cancel(hr_transform_cancel_fn f, uintptr_t user) { return f((void *)user); }

static inline uintptr_t cancel_user_of(const hr_transform_runtime_v1 *runtime) { return (uintptr_t)runtime->cancel_user; }

#endif
