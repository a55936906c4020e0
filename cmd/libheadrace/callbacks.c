/* A callback's user pointer goes to Go as a number: it may be no address at all, which Go's collector would not bear. */
#include "_cgo_export.h"

int hr_pipeline_set_sink(hr_pipeline *p, int channel, hr_pipeline_sink_fn sink, void *user) {
    return hr_internal_set_sink(p, channel, sink, (uintptr_t)user);
}

int hr_pipeline_drain(hr_pipeline *p, int channel, hr_pipeline_sink_fn sink, void *user) {
    return hr_internal_drain(p, channel, sink, (uintptr_t)user);
}

int hr_pipeline_set_progress_callback(hr_pipeline *p, hr_pipeline_progress_fn callback, void *user, size_t interval_rows) {
    return hr_internal_set_progress(p, callback, (uintptr_t)user, interval_rows);
}

int hr_pipeline_set_batch_sink(hr_pipeline *p, hr_pipeline_batch_sink_fn sink, void *user) {
    return hr_internal_set_batch_sink(p, sink, (uintptr_t)user);
}
