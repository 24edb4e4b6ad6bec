#include "instr/format/scene_writer.h"

#include <string.h>

void
dump_put_scene(struct dump_writer *writer)
{
    dump_open_part(writer, TAG_SCENE, 0);
}

uint64_t
dump_open_scene_buffer(struct dump_writer *writer, uint64_t size)
{
    return dump_open_part(writer, TAG_SCENE_BUFFER, size);
}

void
dump_put_build(struct dump_writer *writer, const uint32_t *words, const char *name)
{
    size_t count = build_word_count(words[BUILD_GEOMETRIES]),
           length = name ? dump_label_length(name) : 0;

    dump_open_part(writer, TAG_SCENE_BUILD, count * sizeof *words + length);
    dump_put_words(writer, words, count);
    dump_put(writer, name, length);
}

void
dump_put_update(struct dump_writer *writer, const uint32_t *words)
{
    dump_open_part(writer, TAG_SCENE_UPDATE, UPDATE_WORDS * sizeof *words);
    dump_put_words(writer, words, UPDATE_WORDS);
}

void
dump_put_tie(struct dump_writer *writer, const uint32_t *words, const char *binding)
{
    dump_open_part(writer, TAG_SCENE_TIE, TIE_WORDS * sizeof *words + strlen(binding));
    dump_put_words(writer, words, TIE_WORDS);
    dump_put(writer, binding, strlen(binding));
}
