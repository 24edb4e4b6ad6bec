/* What applications attach to objects: data, interfaces and names. */
#include "tests/capture/standin/standin.h"

struct private_data {
    struct private_data *next;
    GUID key;
    IUnknown *held; /* if so, `bytes` has this pointer */
    UINT size;
    char bytes[];
};

static struct private_data **
find(struct object *object, REFGUID key)
{
    struct private_data **link = &object->data;

    while (*link && memcmp(&(*link)->key, key, sizeof *key) != 0)
        link = &(*link)->next;
    return link;
}

static HRESULT
replace(struct object *object, GUID key, UINT size, const void *bytes, IUnknown *held)
{
    lock();

    struct private_data **link = find(object, &key), *old = *link;

    if (old)
        *link = old->next;
    if (bytes) {
        struct private_data *data = allocate(sizeof *data + size);

        *data = (struct private_data){object->data, key, held, size};
        memcpy(data->bytes, bytes, size);
        object->data = data;
    }
    unlock();
    if (old && old->held)
        CALL(old->held, Release);
    free(old);
    return S_OK;
}

HRESULT
data_get(struct object *object, REFGUID key, UINT *size, void *bytes)
{
    lock();

    const struct private_data *data = *find(object, key);
    HRESULT result = !data                         ? DXGI_ERROR_NOT_FOUND
                     : bytes && *size < data->size ? DXGI_ERROR_MORE_DATA
                                                   : S_OK;

    *size = data ? data->size : 0;
    if (data && bytes && result == S_OK) {
        memcpy(bytes, data->bytes, data->size);
        if (data->held)
            CALL(data->held, AddRef);
    }
    unlock();
    return result;
}

HRESULT
data_set(struct object *object, REFGUID key, UINT size, const void *bytes)
{
    return replace(object, *key, size, bytes, NULL);
}

HRESULT
data_set_interface(struct object *object, REFGUID key, IUnknown *held)
{
    if (held)
        CALL(held, AddRef);
    return replace(object, *key, sizeof held, held ? &held : NULL, held);
}

HRESULT
data_set_name(struct object *object, const uint16_t *name)
{
    UINT length = 0;

    while (name[length++])
        ;
    return data_set(object, &WKPDID_D3DDebugObjectNameW, length * sizeof *name, name);
}

void
data_clear(struct object *object)
{
    while (object->data)
        replace(object, object->data->key, 0, NULL, NULL);
}

struct name
narrow(const void *wide)
{
    const uint16_t *units = wide;
    struct name name = {{0}};

    for (size_t i = 0; units[i]; i++) {
        demand(i + 1 < sizeof name.text, "so long a name is not supported");
        name.text[i] = (char)units[i];
    }
    return name;
}
