/* Writes the parts of scene.h. */
#ifndef PIXLOG_FORMAT_SCENE_WRITER_H
#define PIXLOG_FORMAT_SCENE_WRITER_H

#include "instr/format/dump_writer.h"
#include "instr/format/scene.h"

void dump_put_scene(struct dump_writer *writer);

/* Returns how many bytes must follow, through dump_put(). */
uint64_t dump_open_scene_buffer(struct dump_writer *writer, uint64_t size);

/* `words` has one for each enum build_word, and then those of its geometries.  `name` may be NULL,
 * and is cut as a label is. */
void dump_put_build(struct dump_writer *writer, const uint32_t *words, const char *name);

/* `words` has one for each enum update_word. */
void dump_put_update(struct dump_writer *writer, const uint32_t *words);

/* `words` has one for each enum tie_word.  `binding` may be "". */
void dump_put_tie(struct dump_writer *writer, const uint32_t *words, const char *binding);

#endif
