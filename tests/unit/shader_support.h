/* Tests that work on a shader from data/dxil, inside the library's context. */
#ifndef PIXLOG_TESTS_SHADER_SUPPORT_H
#define PIXLOG_TESTS_SHADER_SUPPORT_H

#include "instr/dxil/shader.h"
#include "tests/unit/support.h"

/* Returns the library's message if it failed, or else "". */
const char *with_shader(const char *name, void (*test)(struct dxil_shader *shader));

#define SHADER_TEST(test, name)                                                                    \
    static void test##_body(struct dxil_shader *shader);                                           \
    START_TEST(test)                                                                               \
    {                                                                                              \
        ck_assert_str_eq(with_shader(name, test##_body), "");                                      \
    }                                                                                              \
    END_TEST                                                                                       \
    static void test##_body(struct dxil_shader *shader)

#endif
