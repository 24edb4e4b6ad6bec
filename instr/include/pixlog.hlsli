// Logs a shader's own values beside its rays.
//
//     #include "pixlog.hlsli"
//     ...
//     PIXLOG_VALUE(throughput, path.throughput);
//
// The name is an identifier, without quotes.  The value is a float, int, uint or bool, or a vector
// of them; one of 16 bits is logged with 32.  Give a plain whole number its type: 1u, or int(1).
//
// Unless PIXLOG_VALUES is defined the call is nothing, and its value is not evaluated.  With it, the
// call leaves a marker that binds no resource, and `pixlog instrument` puts the logging in its place.
#ifndef PIXLOG_HLSLI
#define PIXLOG_HLSLI

#ifndef PIXLOG_VALUES

#define PIXLOG_VALUE(name, value)

#elif defined(__spirv__)

// SPIR-V has strings.  The number tells the marker from a message.
#define PIXLOG_VALUE(name, value) printf(#name, 0x9C51F00Du, value)

#else

struct PixlogValue {
  uint type, components;
  uint4 words;
};

#define PIXLOG_PACK(type, components, code, bits, words)                   \
  PixlogValue PixlogPack(type v) {                                         \
    PixlogValue packed = {code, components, bits(words)};                  \
    return packed;                                                         \
  }
#define PIXLOG_PACK_ALL(type, wide, code, bits)                            \
  PIXLOG_PACK(type, 1, code, bits, wide##4(v, (wide##3)0))                 \
  PIXLOG_PACK(type##2, 2, code, bits, wide##4(v, (wide##2)0))              \
  PIXLOG_PACK(type##3, 3, code, bits, wide##4(v, (wide)0))                 \
  PIXLOG_PACK(type##4, 4, code, bits, wide##4(v))

PIXLOG_PACK_ALL(float, float, 0, asuint)
PIXLOG_PACK_ALL(int, int, 1, asuint)
PIXLOG_PACK_ALL(uint, uint, 2, asuint)
PIXLOG_PACK_ALL(bool, bool, 3, uint4)
#ifdef __HLSL_ENABLE_16_BIT
PIXLOG_PACK_ALL(int16_t, int, 1, asuint)
PIXLOG_PACK_ALL(uint16_t, uint, 2, asuint)
#endif

#undef PIXLOG_PACK_ALL
#undef PIXLOG_PACK

// A compiler neither folds nor moves wave operations, so a chain of them keeps the words in order.
// The barrier stops it from dropping a branch that holds nothing else.
uint PixlogChain(PixlogValue value, uint tag) {
  uint link = WaveReadLaneAt(value.type, tag);
  DeviceMemoryBarrier();
  link = WaveReadLaneAt(value.components, link);
  link = WaveReadLaneAt(value.words.x, link);
  link = WaveReadLaneAt(value.words.y, link);
  link = WaveReadLaneAt(value.words.z, link);
  return WaveReadLaneAt(value.words.w, link);
}

// HLSL has no strings, but an array keeps its name.  Its contents keep it apart from the others.
#define PIXLOG_VALUE(name, value)                                          \
  do {                                                                     \
    const uint pixlog_value_##name[3] = {0, 0x9C51, __COUNTER__};          \
    PixlogValue pixlog_packed = PixlogPack(value);                         \
    uint pixlog_tag = pixlog_value_##name[WaveReadLaneFirst(0u)];          \
    WaveReadLaneAt(PixlogChain(pixlog_packed, pixlog_tag), pixlog_tag);    \
  } while (false)

#endif
#endif
