/* The dx.op operations that the shaders in data/ use, by the opcodes of the DXIL specification. */
#include <math.h>
#include <string.h>

#include "tests/runtime/runtime.h"

enum { CLASS_SRV, CLASS_UAV };

static uint32_t
handle_for(uint32_t class, uint32_t reg, bool of_tools)
{
    if (class == CLASS_UAV)
        return of_tools ? HANDLE_TOOLS + reg : HANDLE_OUTPUT;
    return class == CLASS_SRV && reg == 1 ? HANDLE_VERTICES : HANDLE_OTHER;
}

/* Out of bounds, a GPU drops a write through a descriptor, but not through a root UAV. */
static uint8_t *
word_at(uint32_t handle, uint64_t offset)
{
    static uint8_t dropped[4];
    const struct buffer *buffer = &machine.buffers[handle];
    bool inside = offset + 4 <= buffer->size && offset % 4 == 0;

    require(inside || handle < HANDLE_TOOLS, "a log was used out of bounds");
    return inside ? buffer->bytes + offset : dropped;
}

static uint32_t
atomic(const union slot *in)
{
    enum { ADD = 0, UMIN = 6, UMAX = 7 };
    uint8_t *at = word_at(in[1].word, in[3].word);
    uint32_t old, op = in[2].word, operand = in[6].word;

    require(op == ADD || op == UMIN || op == UMAX, "an unknown atomic");
    memcpy(&old, at, 4);
    operand = op == ADD ? old + operand : (op == UMIN) == (old < operand) ? old : operand;
    memcpy(at, &operand, 4);
    return old;
}

static bool
resource_operation(uint32_t opcode, const union slot *in, union slot *out)
{
    switch (opcode) {
    case 57: /* CreateHandle */
        out->word =
            handle_for(in[1].word, in[3].word, in[3].word != 0 || in[2].word == machine.steps_id);
        break;
    case 217: /* CreateHandleFromBinding */
        out->word = handle_for(in[1].words[3] & 0xFF, in[2].word, in[1].words[2] != 0);
        break;
    case 218: out->word = HANDLE_OTHER; break; /* CreateHandleFromHeap */
    case 160:                                  /* CreateHandleForLib */
    case 216: out->word = in[1].word; break;   /* AnnotateHandle */
    case 59: memcpy(out->words, machine.launch, sizeof machine.launch); break;
    case 139: /* RawBufferLoad */
        for (uint32_t i = 0; i < 4; i++) {
            if (in[4].word >> i & 1)
                memcpy(&out->words[i], word_at(in[1].word, (uint64_t)in[2].word + 4 * i), 4);
        }
        break;
    case 69:  /* BufferStore */
    case 140: /* RawBufferStore */
        for (uint32_t i = 0; i < 4; i++) {
            if (in[8].word >> i & 1)
                memcpy(word_at(in[1].word, (uint64_t)in[2].word + 4 * i), &in[4 + i].word, 4);
        }
        break;
    case 304: /* RawBufferVectorStore, of four words */
        for (uint32_t i = 0; i < 4; i++)
            memcpy(word_at(in[1].word, (uint64_t)in[2].word + 4 * i), &in[4].words[i], 4);
        break;
    case 78: out->word = atomic(in); break;
    default: return false;
    }
    return true;
}

static bool
math_operation(uint32_t opcode, const union slot *in, union slot *out)
{
    float x = in[1].real;

    switch (opcode) {
    case 6: out->real = fabsf(x); break;
    case 7: out->real = x > 0 ? fminf(x, 1) : 0; break;
    case 8: out->word = isnan(x) != 0; break;
    case 9: out->word = isinf(x) != 0; break;
    case 10: out->word = isfinite(x) != 0; break;
    case 12: out->real = cosf(x); break;
    case 13: out->real = sinf(x); break;
    case 14: out->real = tanf(x); break;
    case 21: out->real = exp2f(x); break;
    case 22: out->real = x - floorf(x); break;
    case 23: out->real = log2f(x); break;
    case 24: out->real = sqrtf(x); break;
    case 25: out->real = 1 / sqrtf(x); break;
    case 26: out->real = rintf(x); break;
    case 27: out->real = floorf(x); break;
    case 28: out->real = ceilf(x); break;
    case 32: out->word = (uint32_t)__builtin_ffs((int)in[1].word) - 1; break; /* FirstbitLo */
    case 35: out->real = fmaxf(x, in[2].real); break;
    case 36: out->real = fminf(x, in[2].real); break;
    case 39: out->word = in[1].word > in[2].word ? in[1].word : in[2].word; break;
    case 40: out->word = in[1].word < in[2].word ? in[1].word : in[2].word; break;
    case 46: out->real = x * in[2].real + in[3].real; break;
    case 54: out->real = x * in[3].real + in[2].real * in[4].real; break;
    case 55: out->real = x * in[4].real + in[2].real * in[5].real + in[3].real * in[6].real; break;
    case 311: /* FDot, of three floats */
        out->real = in[1].reals[0] * in[2].reals[0] + in[1].reals[1] * in[2].reals[1] +
                    in[1].reals[2] * in[2].reals[2];
        break;
    case 102: *out = in[1]; break; /* SplitDouble */
    default: return false;
    }
    return true;
}

/* A pixel reads its position, or else z; other stages read x and y as their first two inputs. */
static bool
input_operation(uint32_t opcode, const union slot *in, union slot *out)
{
    static uint32_t mesh_payload[4] = {3};
    const uint32_t *thread = machine.thread;

    switch (opcode) {
    case 4: /* LoadInput */
        if (machine.pixel && in[1].word == machine.position_id)
            out->real = (float)thread[in[3].word % 2] + 0.5F;
        else
            out->word = thread[machine.pixel ? 2 : in[1].word % 2];
        break;
    case 93:                                             /* ThreadId */
    case 95:                                             /* ThreadIdInGroup */
    case 145: out->word = thread[in[1].word % 3]; break; /* DispatchRaysIndex */
    case 96:                                             /* FlattenedThreadIdInGroup */
    case 108: out->word = thread[0]; break;              /* PrimitiveID */
    case 100:                                            /* GSInstanceID */
    case 107: out->word = thread[1]; break;              /* OutputControlPointID */
    case 90: out->word = thread[2]; break;               /* SampleIndex */
    case 105: out->real = (float)thread[1 + in[1].word % 2] / 4; break; /* DomainLocation */
    case 221: out->word = machine.helpers && thread[0] % 2; break;
    case 170: out->pointer = mesh_payload; break;
    case 147:                           /* WorldRayOrigin */
    case 148:                           /* WorldRayDirection */
    case 154: out->real = 0.25F; break; /* RayTCurrent */
    default: return false;
    }
    return true;
}

static bool
output_operation(uint32_t opcode, const union slot *in)
{
    switch (opcode) {
    case 82:  /* Discard */
    case 155: /* IgnoreHit */
    case 156: /* AcceptHitAndEndSearch */
        machine.effects = machine.effects * 31 + opcode;
        if (opcode != 82 || in[1].word)
            longjmp(machine.end_invocation, 1);
        return true;
    case 5:   /* StoreOutput */
    case 106: /* StorePatchConstant */
    case 171:
        machine.effects = machine.effects * 31 + in[4].word;
        return true; /* StoreVertexOutput */
    case 158: machine.effects = machine.effects * 31 + in[1].word; return true; /* ReportHit */
    case 80:                                                                    /* Barrier */
    case 244:              /* BarrierByMemoryType */
    case 97:               /* EmitStream */
    case 157:              /* TraceRay; hit and miss shaders are run as entries of their own */
    case 168:              /* SetMeshOutputCounts */
    case 169:              /* EmitIndices */
    case 173: return true; /* DispatchMesh */
    default: return false;
    }
}

void
dx_operation(union slot *slots)
{
    const union slot *in = slots + 1;
    uint32_t opcode = in[0].word;

    if (machine.pipeline_operation && machine.pipeline_operation(opcode, in, slots))
        return;
    require(query_operation(opcode, in, slots) || resource_operation(opcode, in, slots) ||
                math_operation(opcode, in, slots) || input_operation(opcode, in, slots) ||
                output_operation(opcode, in) || wave_operation(opcode, slots),
            "an unknown operation");
}
