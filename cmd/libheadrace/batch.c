/* The accessors are C, since a call into Go for each cell would cost more than making the batch. */
#include "bridge.h"

size_t hr_batch_num_rows(const hr_batch *batch) { return batch ? batch->rows : 0; }

size_t hr_batch_num_cols(const hr_batch *batch) { return batch ? batch->cols : 0; }

const char *hr_batch_col_name(const hr_batch *batch, size_t col) {
    return col < hr_batch_num_cols(batch) ? batch->columns[col].name : NULL;
}

hr_type hr_batch_col_type(const hr_batch *batch, size_t col) {
    return col < hr_batch_num_cols(batch) ? batch->columns[col].type : HR_TYPE_NULL;
}

int hr_batch_col_index(const hr_batch *batch, const char *name) {
    for (size_t col = 0; name && col < hr_batch_num_cols(batch); col++) {
        if (strcmp(batch->columns[col].name, name) == 0) return (int)col;
    }
    return -1;
}

bool hr_batch_is_null(const hr_batch *batch, size_t row, size_t col) {
    return row >= hr_batch_num_rows(batch) || col >= batch->cols || batch->columns[col].nulls[row];
}

static bool holds(const hr_batch *batch, size_t row, size_t col, hr_type type) {
    return !hr_batch_is_null(batch, row, col) && batch->columns[col].type == type;
}

static int64_t value(const hr_batch *batch, size_t row, size_t col, hr_type type) {
    return holds(batch, row, col, type) ? batch->columns[col].values[row] : 0;
}

bool hr_batch_get_bool(const hr_batch *batch, size_t row, size_t col) { return value(batch, row, col, HR_TYPE_BOOL); }

int64_t hr_batch_get_int64(const hr_batch *batch, size_t row, size_t col) { return value(batch, row, col, HR_TYPE_INT64); }

int32_t hr_batch_get_date(const hr_batch *batch, size_t row, size_t col) { return (int32_t)value(batch, row, col, HR_TYPE_DATE); }

int64_t hr_batch_get_timestamp(const hr_batch *batch, size_t row, size_t col) { return value(batch, row, col, HR_TYPE_TIMESTAMP); }

double hr_batch_get_float64(const hr_batch *batch, size_t row, size_t col) {
    int64_t bits = value(batch, row, col, HR_TYPE_FLOAT64);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

const char *hr_batch_get_string(const hr_batch *batch, size_t row, size_t col) {
    return holds(batch, row, col, HR_TYPE_STRING) ? batch->columns[col].text + batch->columns[col].values[row] : NULL;
}

size_t hr_batch_get_string_len(const hr_batch *batch, size_t row, size_t col) {
    if (!holds(batch, row, col, HR_TYPE_STRING)) return 0;
    const int64_t *starts = batch->columns[col].values;
    return (size_t)(starts[row + 1] - starts[row] - 1);
}
