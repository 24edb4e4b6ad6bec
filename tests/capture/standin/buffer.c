/* Buffers: their addresses, their states, and which queue may write them. */
#include "tests/capture/standin/standin.h"

/* An address is a buffer's number, from 1, and then an offset. */
enum { OFFSET_BITS = 36, GARBAGE_BYTES = 1 << 20 };

static struct buffer_object **buffers;
static size_t buffer_count;

static HRESULT
map(struct buffer_object *buffer, UINT subresource, const D3D12_RANGE *range, void **out)
{
    demand(buffer->heap != D3D12_HEAP_TYPE_DEFAULT, "a buffer of the default heap was mapped");
    demand(!range || range->End <= buffer->size, "a buffer was mapped past its end");
    *out = buffer->bytes;
    return S_OK;
}

static void
unmap(struct buffer_object *buffer, UINT subresource, const D3D12_RANGE *written)
{
    demand(!written || written->End <= buffer->size, "a buffer was written past its end");
}

static D3D12_GPU_VIRTUAL_ADDRESS
get_address(struct buffer_object *buffer)
{
    return buffer->address;
}

static void
destroy(void *self)
{
    struct buffer_object *buffer = self;

    lock();
    free(buffer->bytes);
    free(buffer->tiles);
    unlock();
}

static ID3D12ResourceVtbl methods = {AS_CHILD, METHOD(Map, map), METHOD(Unmap, unmap),
                                     METHOD(GetGPUVirtualAddress, get_address)};

const struct class buffer_class = {CLASS("buffer", struct buffer_object, methods),
                                   {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12Resource},
                                   destroy};

static void
check_description(D3D12_HEAP_TYPE heap, const D3D12_RESOURCE_DESC *desc,
                  D3D12_RESOURCE_STATES state)
{
    demand(desc->Dimension == D3D12_RESOURCE_DIMENSION_BUFFER && desc->Width && desc->Height == 1 &&
               desc->DepthOrArraySize == 1 && desc->MipLevels == 1 && !desc->Format &&
               desc->SampleDesc.Count == 1 && desc->Layout == D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
           "a resource is not described as a buffer must be");
    demand(heap == D3D12_HEAP_TYPE_DEFAULT || heap == D3D12_HEAP_TYPE_CUSTOM || !desc->Flags,
           "upload and readback heaps allow no UAVs");
    demand(heap != D3D12_HEAP_TYPE_UPLOAD || state == D3D12_RESOURCE_STATE_GENERIC_READ,
           "an upload buffer must start in GENERIC_READ");
    demand(heap != D3D12_HEAP_TYPE_READBACK || state == D3D12_RESOURCE_STATE_COPY_DEST,
           "a readback buffer must start in COPY_DEST");
}

HRESULT
create_buffer(void *device, const D3D12_HEAP_PROPERTIES *heap, D3D12_HEAP_FLAGS flags,
              const D3D12_RESOURCE_DESC *desc, D3D12_RESOURCE_STATES state,
              const D3D12_CLEAR_VALUE *clear, REFIID iid, void **out)
{
    check_description(heap->Type, desc, state);
    *out = NULL;
    if (desc->Width > setting("STANDIN_BUFFER_BYTES", 256 << 20))
        return E_OUTOFMEMORY;

    struct buffer_object *buffer = object_new(&buffer_class, device);

    buffer->bytes = allocate(desc->Width);
    buffer->size = desc->Width;
    buffer->heap = heap->Type;
    buffer->allows_uav = desc->Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    buffer->state = state;
    buffer->keeps_state = heap->Type == D3D12_HEAP_TYPE_UPLOAD ||
                          heap->Type == D3D12_HEAP_TYPE_READBACK ||
                          state == D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE;
    if (flags & D3D12_HEAP_FLAG_CREATE_NOT_ZEROED)
        memset(buffer->bytes, 0xCD, buffer->size < GARBAGE_BYTES ? buffer->size : GARBAGE_BYTES);
    lock();
    *APPEND(buffers, buffer_count) = buffer;
    buffer->address = (uint64_t)buffer_count << OFFSET_BITS;
    unlock();
    return object_return(buffer, iid, out);
}

static struct moment
now(const struct submission *submission)
{
    return (struct moment){submission->queue, submission->clock->ticks[submission->queue]};
}

/* Each submission finds a buffer in the common state. */
static void
decay(const struct submission *submission, struct buffer_object *buffer)
{
    struct moment moment = now(submission);

    if (!buffer->keeps_state &&
        (buffer->last_use.queue != moment.queue || buffer->last_use.tick != moment.tick))
        buffer->state = D3D12_RESOURCE_STATE_COMMON;
    buffer->last_use = moment;
}

/* From the common state to any other, and from there to further states that only read. */
static void
promote(struct buffer_object *buffer, D3D12_RESOURCE_STATES state)
{
    bool only_reads = !((buffer->state | state) & ~D3D12_RESOURCE_STATE_GENERIC_READ);

    if (!buffer->state || (buffer->was_promoted && only_reads)) {
        buffer->state |= state & ~D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE;
        buffer->was_promoted = true;
    }
}

uint8_t *
buffer_access(const struct submission *submission, uint64_t address, uint64_t size,
              D3D12_RESOURCE_STATES state, bool writes)
{
    uint64_t number = address >> OFFSET_BITS, offset = address - (number << OFFSET_BITS);

    demand(number && number <= buffer_count, "the GPU used an address in no buffer");

    struct buffer_object *buffer = object_as(buffers[number - 1], &buffer_class);
    struct moment written = buffer->last_write;

    demand(offset + size <= buffer->size,
           "the GPU went past the end of a buffer, to byte %.0f of %.0f", (double)(offset + size),
           (double)buffer->size);
    demand(state != D3D12_RESOURCE_STATE_UNORDERED_ACCESS || buffer->allows_uav,
           "a buffer that allows no UAV was used as one");
    tiles_check(buffer, offset, size);
    decay(submission, buffer);
    promote(buffer, state);
    demand((buffer->state & state) == state, "a buffer in state 0x%x was used in state 0x%x",
           buffer->state, state);
    if (writes) {
        demand(submission->clock->ticks[written.queue] >= written.tick,
               "two queues wrote one buffer with no fence between them");
        buffer->last_write = now(submission);
    }
    return buffer->bytes + offset;
}

void
buffer_transition(const struct submission *submission, struct buffer_object *buffer,
                  D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after)
{
    demand(!buffer->keeps_state, "a barrier named a buffer whose state cannot change");
    decay(submission, buffer);
    demand(before != after && (!buffer->state || buffer->state == before),
           "a barrier from state 0x%x found a buffer in state 0x%x", before, buffer->state);
    buffer->state = after;
    buffer->was_promoted = false;
}
