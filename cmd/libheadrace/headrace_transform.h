/* Prepared transforms: learn imputation, scaling and encoding once, and apply them with the same bits anywhere.
 * docs/prepared.md explains them.
 *
 * Calls return HR_TRANSFORM_OK or a code. On a fault every output is empty, and *error, unless error is NULL, gets an
 * object to destroy. Recipes and plans may be shared by threads; an analyzer or an apply object is for one at a time.
 * No call keeps a pointer to its arguments, and an object outlives the one that it was made from.
 * Each struct must have abi_version 1 and its own size in struct_size. NULL limits and a NULL runtime mean the defaults. */
#ifndef HEADRACE_TRANSFORM_H
#define HEADRACE_TRANSFORM_H

#include "headrace.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int hr_transform_code;

#define HR_TRANSFORM_OK 0
#define HR_TRANSFORM_INVALID_ARGUMENT 100
#define HR_TRANSFORM_INVALID_RECIPE 101
#define HR_TRANSFORM_SCHEMA_MISMATCH 102
#define HR_TRANSFORM_INSUFFICIENT_DATA 103
#define HR_TRANSFORM_RESOURCE_LIMIT 104
#define HR_TRANSFORM_UNSUPPORTED_VERSION 105
#define HR_TRANSFORM_CORRUPT_PLAN 106
#define HR_TRANSFORM_NUMERIC_DOMAIN 107
#define HR_TRANSFORM_UNKNOWN_CATEGORY 108
#define HR_TRANSFORM_CANCELLED 109
#define HR_TRANSFORM_ALLOCATION 110
#define HR_TRANSFORM_IO 111
#define HR_TRANSFORM_INVALID_STATE 112
#define HR_TRANSFORM_UNSUPPORTED_RUNTIME 113
#define HR_TRANSFORM_INTERNAL 199

#define HR_VIEW_FLOAT32 0x0101
#define HR_VIEW_FLOAT64 0x0102
/* Each cell is a const char * to UTF-8 that ends in NUL, or NULL where it is missing. */
#define HR_VIEW_STRING 0x0201

#define HR_TRANSFORM_SCHEMA_INPUT 1
#define HR_TRANSFORM_SCHEMA_OUTPUT 2

typedef struct hr_transform_recipe hr_transform_recipe;
typedef struct hr_transform_analyzer hr_transform_analyzer;
typedef struct hr_transform_plan hr_transform_plan;
typedef struct hr_transform_apply hr_transform_apply;
typedef struct hr_transform_schema hr_transform_schema;
typedef struct hr_transform_error hr_transform_error;

typedef struct hr_field_view_v1 {
    uint32_t abi_version, struct_size, dtype, flags;
    const uint8_t *id_utf8;
    size_t id_bytes;
    const uint8_t *name_utf8; /* NULL for the id */
    size_t name_bytes;
} hr_field_view_v1;

typedef struct hr_schema_view_v1 {
    uint32_t abi_version, struct_size;
    size_t column_count;
    const hr_field_view_v1 *fields;
    size_t fields_bytes;
} hr_schema_view_v1;

/* A NaN is missing. A stride of 0 means that the cells or bits lie side by side. */
typedef struct hr_column_view_v1 {
    uint32_t abi_version, struct_size;
    const void *data;
    size_t data_bytes, stride_bytes;
    const uint8_t *validity; /* NULL, or a bit for each row, lowest first, that is 0 where the cell is missing */
    size_t validity_bytes, validity_bit_offset, validity_bit_stride;
} hr_column_view_v1;

typedef struct hr_table_view_v1 {
    uint32_t abi_version, struct_size;
    size_t row_count, column_count;
    const hr_column_view_v1 *columns;
    size_t columns_bytes;
} hr_table_view_v1;

/* Doubles, row by row. hr_transform_apply_run sets every field. */
typedef struct hr_owned_dense_v1 {
    uint32_t abi_version, struct_size, dtype, flags;
    size_t rows, columns;
    void *data;
    size_t data_bytes;
} hr_owned_dense_v1;

/* Each must be positive. */
typedef struct hr_transform_limits_v1 {
    uint32_t abi_version, struct_size;
    uint64_t max_recipe_bytes, max_plan_bytes, max_json_depth, max_object_keys;
    uint64_t max_steps, max_input_columns, max_output_columns, max_categories_per_column, max_total_categories;
    uint64_t max_string_bytes, max_decoded_string_bytes;
    uint64_t max_analyzer_rows, max_analyzer_input_bytes, max_resident_state_bytes, max_spill_bytes;
    uint64_t max_apply_rows, max_apply_input_bytes, max_output_elements_per_call;
    uint64_t max_allocation_bytes, max_allocations_per_session, max_live_handles, max_retired_handle_slots;
} hr_transform_limits_v1;

/* Called on the calling thread, every few thousand cells. Any result but 0 cancels. */
typedef int (*hr_transform_cancel_fn)(void *user);

typedef struct hr_transform_runtime_v1 {
    uint32_t abi_version, struct_size;
    const hr_transform_limits_v1 *limits;
    const hr_host_policy *host_policy; /* reserved: must be NULL */
    const uint8_t *spill_dir_utf8;     /* reserved: must be empty */
    size_t spill_dir_bytes;
    hr_transform_cancel_fn cancel; /* kept, with cancel_user, by the object that is made */
    void *cancel_user;
    uint32_t flags, reserved;
} hr_transform_runtime_v1;

hr_transform_code hr_transform_limits_init_safe_v1(hr_transform_limits_v1 *limits, size_t size);

hr_transform_code hr_transform_recipe_from_json(const uint8_t *json, size_t len, const hr_transform_limits_v1 *limits,
                                                hr_transform_recipe **out, hr_transform_error **error);

/* ---- Learning. After a fault, or finalize, an analyzer answers HR_TRANSFORM_INVALID_STATE. ---- */

hr_transform_code hr_transform_analyzer_create(const hr_transform_recipe *recipe, const hr_schema_view_v1 *schema,
                                               const hr_transform_runtime_v1 *runtime, hr_transform_analyzer **out, hr_transform_error **error);
hr_transform_code hr_transform_analyzer_push(hr_transform_analyzer *analyzer, const hr_table_view_v1 *table, hr_transform_error **error);
hr_transform_code hr_transform_analyzer_finalize(hr_transform_analyzer *analyzer, hr_transform_plan **out, hr_transform_error **error);

/* ---- Plans. Free the bytes that these give with hr_transform_bytes_free. ---- */

hr_transform_code hr_transform_plan_export(const hr_transform_plan *plan, const hr_transform_limits_v1 *limits,
                                           uint8_t **bytes, size_t *len, hr_transform_error **error);
hr_transform_code hr_transform_plan_import(const uint8_t *bytes, size_t len, const hr_transform_runtime_v1 *runtime,
                                           hr_transform_plan **out, hr_transform_error **error);
hr_transform_code hr_transform_plan_schema_json(const hr_transform_plan *plan, uint32_t which, const hr_transform_limits_v1 *limits,
                                                uint8_t **bytes, size_t *len, hr_transform_error **error);
/* hex has room for 65 bytes. */
hr_transform_code hr_transform_plan_recipe_sha256(const hr_transform_plan *plan, const hr_transform_limits_v1 *limits,
                                                  char *hex, hr_transform_error **error);

/* The schema and its fields' text live as long as the plan. */
hr_transform_code hr_transform_plan_schema(const hr_transform_plan *plan, uint32_t which, const hr_transform_schema **out, hr_transform_error **error);
size_t hr_transform_schema_field_count(const hr_transform_schema *schema);
hr_transform_code hr_transform_schema_field(const hr_transform_schema *schema, size_t index, hr_field_view_v1 *out, hr_transform_error **error);

/* ---- Applying. The schema must equal the plan's. After a fault the object answers HR_TRANSFORM_INVALID_STATE. ---- */

hr_transform_code hr_transform_apply_create(const hr_transform_plan *plan, const hr_schema_view_v1 *schema,
                                            const hr_transform_runtime_v1 *runtime, hr_transform_apply **out, hr_transform_error **error);
hr_transform_code hr_transform_apply_run(hr_transform_apply *apply, const hr_table_view_v1 *table, hr_owned_dense_v1 *out, hr_transform_error **error);

/* ---- Errors. The message ends in NUL, and len may be NULL. ---- */

hr_transform_code hr_transform_error_get_code(const hr_transform_error *error);
const uint8_t *hr_transform_error_message(const hr_transform_error *error, size_t *len);

/* ---- Freeing. These empty their arguments, so a second call is harmless. ---- */

void hr_transform_recipe_destroy(hr_transform_recipe **recipe);
void hr_transform_analyzer_destroy(hr_transform_analyzer **analyzer);
void hr_transform_plan_destroy(hr_transform_plan **plan);
void hr_transform_apply_destroy(hr_transform_apply **apply);
void hr_transform_error_destroy(hr_transform_error **error);
void hr_transform_bytes_free(uint8_t **bytes, size_t *len);
void hr_owned_dense_free(hr_owned_dense_v1 *dense);

#ifdef __cplusplus
}
#endif

#endif
