/* A ray tracing pipeline's shader tables as both harnesses make them, from these arguments:
 *
 *   miss=NAME,...                          an empty name is a null shader
 *   groups=CLOSEST:ANY:INTERSECTION,...    likewise; a single group serves every index
 *   boxes=N                                the procedural instance's offset into the groups
 */
#include <string.h>

enum { TABLE_RECORDS = 8, SHADER_NAME_BYTES = 32 };
enum { CLOSEST_HIT, ANY_HIT, INTERSECTION, GROUP_SHADERS };

struct shader_table {
    unsigned count;
    char names[TABLE_RECORDS][GROUP_SHADERS][SHADER_NAME_BYTES];
};

static struct shader_table
read_shader_table(const char *text)
{
    struct shader_table table = {0};

    for (unsigned part = 0; table.count < TABLE_RECORDS; text++) {
        size_t length = strcspn(text, ":,");

        if (part < GROUP_SHADERS && length < SHADER_NAME_BYTES)
            memcpy(table.names[table.count][part], text, length);
        text += length;
        part = *text == ':' ? part + 1 : 0;
        table.count += !part;
        if (!*text)
            break;
    }
    return table;
}
