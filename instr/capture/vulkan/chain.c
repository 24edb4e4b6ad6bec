#include "instr/capture/vulkan/chain.h"

#include <stdlib.h>

#include "instr/capture/hook/system.h"

/* A structure does not say how large it is, and may be newer than the headers.  So its copy is of
 * whatever can be read there, up to four times the largest that extends what the layer edits. */
enum { COPY_BYTES = 1024 };

struct chain_copy {
    struct chain_copy *next;
    VkBaseOutStructure *structure; /* `bytes`, or one that was added */
    _Alignas(uint64_t) char bytes[COPY_BYTES];
};

const void *
chain_find(const void *first, VkStructureType type)
{
    const VkBaseInStructure *structure = first;

    while (structure && structure->sType != type)
        structure = structure->pNext;
    return structure;
}

static struct chain_copy *
add_copy(struct chain *chain)
{
    struct chain_copy *copy = calloc(1, sizeof *copy);

    if (copy) {
        copy->next = chain->copies;
        chain->copies = copy;
    }
    chain->has_failed |= !copy;
    return copy;
}

static VkBaseOutStructure *
own(struct chain *chain, const void *structure)
{
    struct chain_copy *copy = chain->copies;

    while (copy && copy->structure != structure)
        copy = copy->next;
    if (!copy && (copy = add_copy(chain))) {
        if (system_copy_readable(copy->bytes, structure, COPY_BYTES))
            copy->structure = (VkBaseOutStructure *)copy->bytes;
        chain->has_failed |= !copy->structure;
    }
    return copy ? copy->structure : NULL;
}

/* Makes `next` follow `before`, or come first. */
static void
link_after(struct chain *chain, VkBaseOutStructure *before, void *next)
{
    if (before)
        before->pNext = next;
    else
        chain->first = next;
}

static VkBaseOutStructure *
own_up_to(struct chain *chain, VkStructureType type, VkBaseOutStructure **before)
{
    *before = NULL;
    if (!chain_find(chain->first, type))
        return NULL;
    for (;;) {
        VkBaseOutStructure *copy = own(chain, *before ? (*before)->pNext : chain->first);

        if (!copy)
            return NULL;
        link_after(chain, *before, copy);
        if (copy->sType == type)
            return copy;
        *before = copy;
    }
}

void *
chain_edit(struct chain *chain, VkStructureType type)
{
    VkBaseOutStructure *before;

    return own_up_to(chain, type, &before);
}

void
chain_remove(struct chain *chain, VkStructureType type)
{
    const VkBaseInStructure *first = chain->first;
    VkBaseOutStructure *before, *found;

    if (first && first->sType == type) /* as it mostly is, which needs no copy */
        chain->first = first->pNext;
    else if ((found = own_up_to(chain, type, &before)))
        link_after(chain, before, found->pNext);
}

void
chain_add(struct chain *chain, void *structure)
{
    struct chain_copy *copy = add_copy(chain);

    if (!copy)
        return;
    copy->structure = structure;
    ((VkBaseInStructure *)structure)->pNext = chain->first;
    chain->first = structure;
}

void
chain_release(struct chain *chain)
{
    for (struct chain_copy *copy; (copy = chain->copies); free(copy))
        chain->copies = copy->next;
}
