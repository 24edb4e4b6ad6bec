#include "instr/container/checksum.h"

#include "instr/format/compiler.h"

enum { BLOCK = 64, LENGTH_AT = 56 };

static void
mix_block(uint32_t state[4], const uint8_t *block)
{
    /* floor(2^32 * |sin(i + 1)|) */
    static const uint32_t sines[64] = {
        0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613,
        0xFD469501, 0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193,
        0xA679438E, 0x49B40821, 0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D,
        0x02441453, 0xD8A1E681, 0xE7D3FBC8, 0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED,
        0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A, 0xFFFA3942, 0x8771F681, 0x6D9D6122,
        0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70, 0x289B7EC6, 0xEAA127FA,
        0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665, 0xF4292244,
        0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
        0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB,
        0xEB86D391};
    static const unsigned rotations[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];

    UNROLLED
    for (size_t i = 0; i < 64; i++) {
        const uint32_t mixes[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        const size_t words[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
        uint32_t sum = a + mixes[i / 16] + sines[i] + load_le32(block + words[i / 16] % 16 * 4);
        unsigned rotation = rotations[i / 16][i % 4];

        a = d;
        d = c;
        c = b;
        b += sum << rotation | sum >> (32 - rotation);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

static void
mix_all(struct span bytes, bool for_container, uint8_t digest[DIGEST_BYTES])
{
    uint32_t state[] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
    size_t whole = bytes.size / BLOCK * BLOCK, left = bytes.size - whole;
    size_t start = for_container && left < LENGTH_AT ? 4 : 0;
    uint8_t tail[2 * BLOCK] = {0}, *last = tail + (left < LENGTH_AT ? 0 : BLOCK);

    for (size_t at = 0; at < whole; at += BLOCK)
        mix_block(state, bytes.bytes + at);
    memcpy(tail + start, bytes.bytes + whole, left);
    tail[start + left] = 0x80;
    if (for_container) {
        store_le32(last, (uint32_t)bytes.size * 8);
        store_le32(last + BLOCK - 4, (uint32_t)bytes.size * 2 + 1);
    } else {
        store_le64(last + LENGTH_AT, (uint64_t)bytes.size * 8);
    }
    for (const uint8_t *block = tail; block <= last; block += BLOCK)
        mix_block(state, block);
    for (size_t i = 0; i < 4; i++)
        store_le32(digest + 4 * i, state[i]);
}

void
dxbc_md5(struct span bytes, uint8_t digest[DIGEST_BYTES])
{
    mix_all(bytes, false, digest);
}

void
dxbc_digest(struct span bytes, uint8_t digest[DIGEST_BYTES])
{
    mix_all(bytes, true, digest);
}
