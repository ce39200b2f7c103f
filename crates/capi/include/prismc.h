/* prismc, a shader compiler: HLSL, Direct3D bytecode and SPIR-V in; Vulkan SPIR-V and Direct3D bytecode out.
 *
 * Every function may be called from any thread at any time. The library opens no file and keeps no state between
 * calls. Strings are UTF-8 and end with a zero. Later releases keep every name and every meaning in this file.
 */
#ifndef PRISMC_H
#define PRISMC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How a call ended. Take any value that you don't know for a failure. */
typedef int32_t prismc_status;
enum {
    PRISMC_OK = 0,
    PRISMC_ERROR_INPUT = 1,       /* The shader is wrong, or an include wasn't found. */
    PRISMC_ERROR_USAGE = 2,       /* The flags or the call's own arguments are wrong. */
    PRISMC_ERROR_LIMIT = 3,       /* The shader is past a stated limit. */
    PRISMC_ERROR_UNSUPPORTED = 4, /* The shader may be right, but prismc or the target can't express it. */
    PRISMC_ERROR_INTERNAL = 5     /* A bug in prismc. */
};

/* The output and the messages of one call. */
typedef struct prismc_result prismc_result;

/* One #include that waits for its file. It lives until the callback returns. */
typedef struct prismc_include prismc_include;

/* Calls prismc_include_provide or prismc_include_fail. Without either, the file isn't found. It runs on the
 * caller's thread, and must not throw or jump out. */
typedef void (*prismc_include_callback)(void *user, prismc_include *include);

/* What to work on. Start from PRISMC_JOB_INIT, since later releases may add fields at the end. */
typedef struct prismc_job {
    size_t struct_size;
    const char *name; /* What messages and __FILE__ show. May be NULL. */
    const void *data; /* Source text or a compiled shader. Its format is told from its content. */
    size_t size;
    const char *const *flags; /* The words of `prismc compile`, such as "-T", "ps_5_0", "--to", "dxbc". */
    size_t flag_count;
    prismc_include_callback include; /* May be NULL. */
    void *user;                      /* Handed to the callback. */
} prismc_job;

#define PRISMC_JOB_INIT {sizeof(prismc_job), NULL, NULL, 0, NULL, 0, NULL, NULL}

/* Each sets *result, even if it fails, unless `result` is NULL. */
prismc_status prismc_compile(const prismc_job *job, prismc_result **result);    /* To SPIR-V, or as --to says. */
prismc_status prismc_preprocess(const prismc_job *job, prismc_result **result); /* To text. */
prismc_status prismc_reflect(const prismc_job *job, prismc_result **result);    /* To the JSON of `prismc reflect`. */

/* The output, aligned to four bytes, with a zero after it that the size doesn't count. After a failure it is NULL.
 * `size` may be NULL. */
const void *prismc_result_data(const prismc_result *result, size_t *size);
/* Errors and warnings as the command prints them. It is never NULL. */
const char *prismc_result_messages(const prismc_result *result);
/* Frees the result and all that it gave out. NULL is allowed. */
void prismc_result_free(prismc_result *result);

/* The name as it is written, with any backslashes. */
const char *prismc_include_name(const prismc_include *include);
/* Whether the name stands between < and >. */
int prismc_include_is_angled(const prismc_include *include);
/* The name of an open file: at depth 0 the one that holds the directive, then the one that included it, and so on.
 * Past the main source it is NULL. */
const char *prismc_include_includer(const prismc_include *include, size_t depth);
/* Copies the file. `name` is what messages show and `#pragma once` goes by; NULL keeps the name as it is written. */
void prismc_include_provide(prismc_include *include, const char *name, const void *data, size_t size);
/* Gives the reason that the error is to state. */
void prismc_include_fail(prismc_include *include, const char *reason);

/* The library's version, such as "0.1.0". */
const char *prismc_version(void);

#ifdef __cplusplus
}
#endif

#endif
