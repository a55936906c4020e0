/* Tests prepared transforms under Tranfi's names. vectors.h, from vectors.py, adds the published cases. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "transform.h"

#define CHECK(ok) ((ok) ? (void)0 : (fprintf(stderr, "%s, line %d: %s\n", current, __LINE__, #ok), exit(1)))
#define HEADER(type) .abi_version = 1, .struct_size = sizeof(type)
#define RECIPE(kind, branches) \
    "{\"format\":\"tranfi.transform-recipe\",\"version\":1,\"policyVersion\":1,\"outputDtype\":\"float64\"," \
    "\"semanticLimits\":{\"maxOutputColumns\":65536,\"maxOutputElementsPerApply\":134217728},\"columns\":[{\"sourceId\":\"x0\"," \
    "\"kind\":{\"op\":\"declared\",\"value\":\"" kind "\",\"rule\":null,\"maxCategories\":null}," branches "}]}"
#define NO_IMPUTE "\"impute\":{\"op\":\"none\",\"constant\":null,\"allMissing\":null}"

static const char *current = "transform.c";
static const char unchanged[] = RECIPE("numeric", "\"categorical\":null,\"numeric\":{" NO_IMPUTE ",\"normalize\":{\"op\":\"none\",\"ddof\":null}}");
static const char labels[] = RECIPE("categorical", "\"numeric\":null,\"categorical\":{" NO_IMPUTE
                                    ",\"encode\":{\"op\":\"label\",\"categories\":\"discover\",\"unknown\":\"error\",\"sentinelLabel\":null}}");

static tf_field_view_v1 field = {HEADER(tf_field_view_v1), .id_utf8 = (const uint8_t *)"x0", .id_bytes = 2};
static const tf_schema_view_v1 schema = {HEADER(tf_schema_view_v1), 1, &field, sizeof field};
static tf_column_view_v1 column;
static tf_table_view_v1 table;

static const tf_table_view_v1 *table_of(const void *cells, size_t rows, size_t size) {
    column = (tf_column_view_v1){HEADER(tf_column_view_v1), rows ? cells : NULL, rows * size, size};
    table = (tf_table_view_v1){HEADER(tf_table_view_v1), rows, 1, &column, sizeof column};
    return &table;
}

/* Takes the bits of doubles, and narrows them if the field says so. */
static const tf_table_view_v1 *table_of_bits(const uint64_t *bits, size_t rows) {
    static double wide[64];
    static float narrow[64];
    memcpy(wide, bits, rows * 8);
    for (size_t i = 0; i < rows; i++) narrow[i] = (float)wide[i];
    return field.dtype == TF_VIEW_FLOAT32 ? table_of(narrow, rows, 4) : table_of(wide, rows, 8);
}

static int start(const char *json, uint32_t dtype, const tf_transform_runtime_v1 *runtime, tf_transform_analyzer **analyzer) {
    tf_transform_recipe *recipe;
    field.dtype = dtype;
    *analyzer = NULL;
    int code = tf_transform_recipe_from_json((const uint8_t *)json, strlen(json), NULL, &recipe, NULL);
    if (!code) code = tf_transform_analyzer_create(recipe, &schema, runtime, analyzer, NULL);
    tf_transform_recipe_destroy(&recipe);
    return code;
}

typedef struct {
    const char *id, *recipe;
    uint32_t dtype;
    int code;
    size_t batches, sizes[16], new_rows, results;
    uint64_t rows[64], new_cells[64], want[64];
} vector;

static void check_vector(const vector *v) {
    tf_transform_analyzer *analyzer;
    tf_transform_plan *plan = NULL, *read = NULL;
    tf_transform_apply *apply = NULL;
    tf_owned_dense_v1 dense = {0};
    uint8_t *bytes = NULL;
    size_t size = 0, at = 0;
    current = v->id;
    int code = start(v->recipe, v->dtype, NULL, &analyzer);
    for (size_t i = 0; i < v->batches && !code; at += v->sizes[i++]) code = tf_transform_analyzer_push(analyzer, table_of_bits(v->rows + at, v->sizes[i]), NULL);
    if (!code) code = tf_transform_analyzer_finalize(analyzer, &plan, NULL);
    if (!code) code = tf_transform_plan_export(plan, NULL, &bytes, &size, NULL);
    if (!code) code = tf_transform_plan_import(bytes, size, NULL, &read, NULL);
    if (!code) code = tf_transform_apply_create(read, &schema, NULL, &apply, NULL);
    tf_transform_plan_destroy(&read);
    if (!code) code = tf_transform_apply_run(apply, table_of_bits(v->new_cells, v->new_rows), &dense, NULL);
    CHECK(code == v->code && dense.data_bytes == 8 * v->results && (!dense.data || !memcmp(dense.data, v->want, dense.data_bytes)));
    tf_owned_dense_free(&dense);
    tf_transform_bytes_free(&bytes, &size);
    tf_transform_apply_destroy(&apply);
    tf_transform_plan_destroy(&plan);
    tf_transform_analyzer_destroy(&analyzer);
}

static void known_answer_and_views(const char *known_path) {
    tf_transform_analyzer *analyzer;
    tf_transform_plan *plan, *cut;
    tf_transform_apply *apply;
    tf_transform_error *error;
    const tf_transform_schema *fields;
    tf_field_view_v1 first;
    tf_owned_dense_v1 dense;
    uint8_t known[2000], *bytes;
    char hex[65];
    size_t size;
    FILE *file = fopen(known_path, "rb");
    CHECK(file && fread(known, 1, sizeof known, file) == 1032 && !fclose(file));
    CHECK(!start(unchanged, TF_VIEW_FLOAT64, NULL, &analyzer) && !tf_transform_analyzer_finalize(analyzer, &plan, NULL));
    CHECK(!tf_transform_plan_export(plan, NULL, &bytes, &size, &error) && !error && size == 1032 && !memcmp(bytes, known, size));
    tf_transform_bytes_free(&bytes, &size);
    CHECK(!tf_transform_plan_recipe_sha256(plan, NULL, hex, NULL) && strlen(hex) == 64 && !strncmp(hex, "12d0bfe06b5c", 12));
    CHECK(!tf_transform_plan_schema_json(plan, 1, NULL, &bytes, &size, NULL) && !strcmp((char *)bytes, "[{\"dtype\":\"float64\",\"id\":\"x0\",\"name\":\"x0\"}]"));
    tf_transform_bytes_free(&bytes, &size);
    CHECK(!tf_transform_plan_schema(plan, 2, &fields, NULL) && tf_transform_schema_field_count(fields) == 1);
    CHECK(!tf_transform_schema_field(fields, 0, &first, NULL) && first.dtype == TF_VIEW_FLOAT64 && first.name_bytes == 2);
    CHECK(tf_transform_plan_import(known, 1031, NULL, &cut, &error) == TF_TRANSFORM_CORRUPT_PLAN && !cut);
    CHECK(tf_transform_error_get_code(error) == 106 && strstr((const char *)tf_transform_error_message(error, &size), "cut off"));
    tf_transform_error_destroy(&error);

    CHECK(!tf_transform_apply_create(plan, &schema, NULL, &apply, NULL));
    for (size_t stride = 12; stride <= 16; stride += 4) {
        uint8_t records[48] = {0};
        for (size_t i = 0; i < 3; i++) memcpy(records + i * stride, &(double){i + 1.0}, 8);
        table_of(records, 3, stride);
        column.validity = &(uint8_t){0x22}, column.validity_bytes = 1, column.validity_bit_offset = 1, column.validity_bit_stride = 2;
        CHECK(!tf_transform_apply_run(apply, &table, &dense, NULL) && dense.rows == 3 && dense.columns == 1);
        const double *got = dense.data;
        CHECK(got[0] == 1 && isnan(got[1]) && got[2] == 3);
        tf_owned_dense_free(&dense);
        column.data_bytes = 2 * stride + 7;
        CHECK(tf_transform_apply_run(apply, &table, &dense, NULL) == TF_TRANSFORM_INVALID_ARGUMENT && !dense.data);
    }
    tf_transform_apply_destroy(&apply);
    tf_transform_plan_destroy(&plan);
    tf_transform_plan_destroy(&plan);
    tf_transform_analyzer_destroy(&analyzer);
}

static int read_flag(void *flag) { return *(int *)flag; }

static void text_limits_and_cancelling(void) {
    const char *cities[] = {"Oslo", "Lima", NULL};
    int cancel = 0;
    tf_transform_limits_v1 limits;
    tf_transform_runtime_v1 runtime = {HEADER(tf_transform_runtime_v1), &limits, .cancel = read_flag, .cancel_user = &cancel};
    tf_transform_analyzer *analyzer;
    tf_transform_plan *plan;
    tf_transform_apply *apply;
    tf_owned_dense_v1 dense;
    CHECK(!tf_transform_limits_init_safe_v1(&limits, sizeof limits) && limits.max_steps == 256 && limits.max_retired_handle_slots == 65535);
    limits.max_apply_rows = 3;
    CHECK(!start(labels, HR_VIEW_STRING, &runtime, &analyzer) && !tf_transform_analyzer_push(analyzer, table_of(cities, 3, sizeof *cities), NULL));
    CHECK(!tf_transform_analyzer_finalize(analyzer, &plan, NULL) && !tf_transform_apply_create(plan, &schema, &runtime, &apply, NULL));
    CHECK(!tf_transform_apply_run(apply, table_of(cities, 2, sizeof *cities), &dense, NULL) && ((double *)dense.data)[0] == 1);
    tf_owned_dense_free(&dense);
    CHECK(tf_transform_apply_run(apply, &table, &dense, NULL) == TF_TRANSFORM_RESOURCE_LIMIT);
    CHECK(tf_transform_apply_run(apply, &table, &dense, NULL) == TF_TRANSFORM_INVALID_STATE);
    tf_transform_analyzer_destroy(&analyzer);
    CHECK(!start(labels, HR_VIEW_STRING, &runtime, &analyzer));
    cancel = 1;
    CHECK(tf_transform_analyzer_push(analyzer, &table, NULL) == TF_TRANSFORM_CANCELLED);
    tf_transform_analyzer_destroy(&analyzer);
    runtime.host_policy = &(tf_host_policy){0};
    CHECK(start(labels, HR_VIEW_STRING, &runtime, &analyzer) == TF_TRANSFORM_UNSUPPORTED_RUNTIME);
    tf_transform_apply_destroy(&apply);
    tf_transform_plan_destroy(&plan);
}

static const vector vectors[] = {
#include "vectors.h"
    {.id = NULL},
};

int main(int count, char **arguments) {
    CHECK(count == 2);
    known_answer_and_views(arguments[1]);
    text_limits_and_cancelling();
    for (const vector *v = vectors; v->id; v++) check_vector(v);
    printf("ok, with %zu runs of the vectors\n", sizeof vectors / sizeof *vectors - 1);
    return 0;
}
