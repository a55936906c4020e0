/* Runs the pipeline in its argument from standard input to standard output. */
#include <string.h>

#include "headrace.h"

int main(int argc, char **argv) {
    hr_pipeline *p = argc == 2 ? hr_pipeline_create(argv[1], strlen(argv[1])) : NULL;
    int status = hr_pipeline_run_file(p, stdin, stdout, 0);
    hr_pipeline_free(p);
    return status != HR_OK;
}
