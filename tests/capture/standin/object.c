/* What all objects share: IUnknown, and their life and death. */
#include "tests/capture/standin/standin.h"

#include <stdarg.h>
#include <stdatomic.h>

enum { MOST_METHODS = 128, REFUSED_STATUS = 70 };

static struct object *newest;
unsigned shader_writes;

void
refuse(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("stand-in: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    fflush(NULL);
    _Exit(REFUSED_STATUS);
}

void *
allocate(size_t size)
{
    void *memory = calloc(1, size + !size);

    demand(memory, "out of memory");
    return memory;
}

void *
duplicate(const void *bytes, size_t size)
{
    return size ? memcpy(allocate(size), bytes, size) : allocate(0);
}

/* Doubles at each power of two. */
void *
grow(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        items = realloc(items, (count ? 2 * count : 1) * size);
    demand(items, "out of memory");
    memset((char *)items + count * size, 0, size);
    return items;
}

uint64_t
setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);

    return text ? strtoull(text, NULL, 0) : otherwise;
}

bool
with_context(void (*work)(struct context *cx, void *data), void *data)
{
    struct pixlog_result result = {0};

    return cx_run(work, data, SIZE_MAX, &result) == PIXLOG_OK;
}

static void
unsupported(const struct object *object)
{
    refuse("this method of a %s is not supported", object->class->name);
}

static void
used_after_release(const struct object *object)
{
    refuse("a %s was used after its release", object->class->name);
}

static void *
fill_gaps(void *table, size_t size, void (*entry)(const struct object *))
{
    void (**methods)(const struct object *) = table;

    for (size_t i = 0; i < size / sizeof *methods; i++) {
        if (!methods[i])
            methods[i] = entry;
    }
    return table;
}

void *
object_new(const struct class *class, void *parent)
{
    struct object *object = allocate(class->size);

    if (parent)
        object_add_reference(parent);
    object->class = class;
    object->references = 1;
    object->parent = parent;
    lock();
    object->methods = fill_gaps(class->methods, class->methods_size, unsupported);
    object->older = newest;
    newest = object;
    unlock();
    return object;
}

HRESULT
object_return(void *object, REFIID iid, void **out)
{
    HRESULT result = out ? object_query(object, iid, out) : S_FALSE;

    object_release(object);
    return result;
}

void *
object_as(const void *object, const struct class *class)
{
    struct object *found = (struct object *)object;

    demand(found && found->class == class, "something else was given for a %s", class->name);
    demand(found->references, "a %s was released while it was still needed", class->name);
    return found;
}

static bool
add_reference_if_alive(struct object *object)
{
    ULONG count = object->references;

    while (count && !atomic_compare_exchange_weak(&object->references, &count, count + 1))
        ;
    return count;
}

void *
object_find(const struct class *class, bool (*matches)(void *object, const void *key),
            const void *key)
{
    lock();

    struct object *object = newest;

    while (object && !(object->class == class && (!matches || matches(object, key)) &&
                       add_reference_if_alive(object)))
        object = object->older;
    unlock();
    return object;
}

static bool
is_iid(REFIID iid, const IID *other)
{
    return other && memcmp(iid, other, sizeof *other) == 0;
}

HRESULT
object_query(struct object *object, REFIID iid, void **out)
{
    *out = is_iid(iid, &IID_IUnknown) ? object : NULL;
    for (size_t i = 0; i < COUNT(object->class->iids); i++)
        *out = is_iid(iid, object->class->iids[i]) ? object : *out;
    for (size_t i = 0; i < COUNT(object->facets); i++)
        *out = is_iid(iid, object->facets[i].iid) ? &object->facets[i] : *out;
    if (!*out)
        return E_NOINTERFACE;
    object_add_reference(object);
    return S_OK;
}

ULONG
object_add_reference(struct object *object)
{
    ULONG count = ++object->references;

    if (count == 1)
        used_after_release(object);
    return count;
}

ULONG
object_release(struct object *object)
{
    static void *dead_methods[MOST_METHODS];
    ULONG count = object->references--;

    if (count == 0)
        used_after_release(object);
    if (count > 1)
        return count - 1;
    if (object->class->destroy)
        object->class->destroy(object);
    data_clear(object);
    lock();
    object->methods = fill_gaps(dead_methods, sizeof dead_methods, used_after_release);
    unlock();
    if (object->parent)
        object_release(object->parent);
    return 0;
}

HRESULT
facet_query(struct facet *facet, REFIID iid, void **out)
{
    return object_query(facet->owner, iid, out);
}

ULONG
facet_add_reference(struct facet *facet)
{
    return object_add_reference(facet->owner);
}

ULONG
facet_release(struct facet *facet)
{
    return object_release(facet->owner);
}

HRESULT
object_get_device(struct object *object, REFIID iid, void **out)
{
    return object_query(object->parent, iid, out);
}

__attribute__((destructor)) static void
take_census(void)
{
    unsigned alive = 0;

    if (!setting("STANDIN_CENSUS", 0))
        return;
    for (const struct object *object = newest; object; object = object->older)
        alive += object->references > 0;
    fprintf(stderr, "%u objects are alive, and shaders wrote %u words\n", alive, shader_writes);
}

struct blob {
    struct object object;
    void *bytes;
    size_t size;
};

static void *
blob_bytes(struct blob *self)
{
    return self->bytes;
}

static SIZE_T
blob_size(struct blob *self)
{
    return self->size;
}

static void
destroy_blob(void *self)
{
    free(blob_bytes(self));
}

ID3DBlob *
blob_new(struct span bytes)
{
    static ID3D10BlobVtbl methods = {AS_UNKNOWN, METHOD(GetBufferPointer, blob_bytes),
                                     METHOD(GetBufferSize, blob_size)};
    static const struct class class = {
        CLASS("blob", struct blob, methods), {&IID_ID3D10Blob}, destroy_blob};
    struct blob *made = object_new(&class, NULL);

    made->bytes = duplicate(bytes.bytes, bytes.size);
    made->size = bytes.size;
    return (ID3DBlob *)made;
}
