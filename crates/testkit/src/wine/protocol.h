/* The loop that both Direct3D servers share. mod.rs describes the messages. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call) do { HRESULT status = (call); if (FAILED(status)) return status; } while (0)

struct command { const char *name; HRESULT (*run)(void); };
struct blob { UINT size; const char *data; };

static const char *next;
static char *reply;
static UINT reply_size;
static IUnknown **objects;
static UINT object_count;

static UINT word(void)
{
    next += sizeof(UINT);
    return ((const UINT *)next)[-1];
}

static struct blob blob(void)
{
    struct blob blob = {.size = word()};
    blob.data = next;
    next += (blob.size + 3) & ~3u;
    return blob;
}

/* A Direct3D structure whose fields are all words. */
static const void *fields(void)
{
    return blob().data;
}

static void *object(void)
{
    return objects[word()];
}

static void append(const void *data, UINT size)
{
    reply = realloc(reply, reply_size + size);
    memcpy(reply + reply_size, data, size);
    reply_size += size;
}

/* A place for a new object, which lives until release_all. */
static void *keep(void)
{
    objects = realloc(objects, (object_count + 1) * sizeof(*objects));
    objects[object_count] = NULL;
    return &objects[object_count++];
}

/* The same, for an object that later commands name by the number in the reply. */
static void *keep_and_name(void)
{
    append(&object_count, sizeof(object_count));
    return keep();
}

static void release_all(void)
{
    while (object_count)
        if (objects[--object_count])
            IUnknown_Release(objects[object_count]);
}

static int serve(const struct command *commands)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    for (UINT size; fread(&size, sizeof(size), 1, stdin);)
    {
        char *message = malloc(size);
        if (fread(message, 1, size, stdin) != size)
            return EXIT_FAILURE;
        next = message;
        reply_size = 0;
        const char *name = blob().data;
        HRESULT status = E_NOTIMPL;
        for (const struct command *command = commands; command->name; ++command)
            if (!strcmp(command->name, name))
                status = command->run();
        fwrite(&status, sizeof(status), 1, stdout);
        fwrite(&reply_size, sizeof(reply_size), 1, stdout);
        fwrite(reply, 1, reply_size, stdout);
        fflush(stdout);
        free(message);
    }
    return EXIT_SUCCESS;
}
