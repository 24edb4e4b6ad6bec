#include "instr/capture/d3d12/hook/pipelines/stack_sizes.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"

#define LARGEST_STACK (UINT32_MAX - 1) /* Direct3D drops a call with more */

struct stack {
    UINT64 headroom;
    UINT64 asked, given; /* by the application, and to Direct3D */
    bool is_set;
};

static const struct attached_kind stack_kind = {free};

static struct stack *
stack_of(ID3D12StateObjectProperties *properties)
{
    return attached(com_as(properties, &IID_ID3D12StateObject), &stack_kind);
}

static UINT64
enlarge(struct stack *stack, UINT64 size)
{
    if (!stack || size > LARGEST_STACK)
        return size;
    stack->is_set = true;
    stack->asked = size;
    stack->given = stack->headroom < LARGEST_STACK - size ? size + stack->headroom : LARGEST_STACK;
    return stack->given;
}

static void STDMETHODCALLTYPE
set_size(ID3D12StateObjectProperties *properties, UINT64 size)
{
    bool entered = com_enter();

    if (entered)
        size = enlarge(stack_of(properties), size);
    COM_REAL(properties, SetPipelineStackSize)(properties, size);
    if (entered)
        com_leave();
}

static UINT64 STDMETHODCALLTYPE
get_size(ID3D12StateObjectProperties *properties)
{
    bool entered = com_enter();
    const struct stack *stack = entered ? stack_of(properties) : NULL;
    UINT64 size = COM_REAL(properties, GetPipelineStackSize)(properties);

    if (entered)
        com_leave();
    return stack && stack->is_set && size == stack->given ? stack->asked : size;
}

bool
stack_size_adopt(ID3D12StateObject *object, ID3D12StateObject *parent, bool logs)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12StateObjectProperties, GetPipelineStackSize, get_size),
        COM_METHOD(ID3D12StateObjectProperties, SetPipelineStackSize, set_size),
    };
    ID3D12StateObjectProperties *properties = com_as(object, &IID_ID3D12StateObjectProperties);

    if (!properties || !COM_INTERCEPT(properties, methods))
        return true;

    const struct stack *inherited = attached(parent, &stack_kind);
    UINT64 size = COM_REAL(properties, GetPipelineStackSize)(properties);
    struct stack *stack = calloc(1, sizeof *stack);

    if (!stack)
        return false;
    stack->headroom = logs ? size : 0;

    /* An addition starts with its parent's setting, and so does not tell its default. */
    if (inherited && inherited->is_set && size == inherited->given) {
        if (inherited->headroom)
            stack->headroom = inherited->headroom;
        COM_REAL(properties, SetPipelineStackSize)(properties, enlarge(stack, inherited->asked));
    }
    return attach(object, &stack_kind, stack);
}
