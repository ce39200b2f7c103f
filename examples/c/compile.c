/* Compiles a shader and its includes through prismc's C API.
 *
 *     cc examples/c/compile.c $(pkg-config --cflags --libs prismc) -o compile
 *     ./compile examples/shaders/lit.hlsl lit.spv -T ps_5_0 -E Pixel
 */
#include <prismc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = length < 0 ? NULL : malloc((size_t)length + 1);
    rewind(file);
    *size = data ? fread(data, 1, (size_t)length, file) : 0;
    fclose(file);
    return data;
}

/* Looks beside the file that holds the directive. */
static void include_file(void *user, prismc_include *include)
{
    const char *includer = prismc_include_includer(include, 0), *slash = strrchr(includer, '/');
    char path[4096];
    size_t size;
    (void)user;

    snprintf(path, sizeof(path), "%.*s%s", slash ? (int)(slash + 1 - includer) : 0, includer, prismc_include_name(include));
    void *data = read_file(path, &size);
    if (data)
        prismc_include_provide(include, path, data, size);
    else
        prismc_include_fail(include, "there is no such file beside this one");
    free(data);
}

int main(int count, char **arguments)
{
    prismc_job job = PRISMC_JOB_INIT;
    void *source = count < 3 ? NULL : read_file(arguments[1], &job.size);
    if (!source) {
        fprintf(stderr, "usage: compile INPUT OUTPUT [FLAGS]   (prismc %s)\n", prismc_version());
        return 2;
    }
    job.name = arguments[1];
    job.data = source;
    job.flags = (const char *const *)arguments + 3;
    job.flag_count = (size_t)count - 3;
    job.include = include_file;

    prismc_result *result;
    int failed = prismc_compile(&job, &result) != PRISMC_OK;
    fputs(prismc_result_messages(result), stderr);
    if (!failed) {
        size_t size;
        const void *code = prismc_result_data(result, &size);
        FILE *output = fopen(arguments[2], "wb");
        failed = !output || fwrite(code, 1, size, output) != size || fclose(output) != 0;
        if (failed)
            perror(arguments[2]);
    }
    prismc_result_free(result);
    free(source);
    return failed;
}
