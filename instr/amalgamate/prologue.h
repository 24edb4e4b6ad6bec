/* libpixlog-instr, assembled from pixlog's sources when it is built.  Compile it as C11, which in
 * Visual Studio is /std:c11, and call it through pixlog_instr.h. */

#ifdef _MSC_VER
#if !defined(__STDC_VERSION__) || __STDC_VERSION__ < 201112L
#error "Compile this file as C, with /std:c11 or later."
#endif
/* Standard C that /sdl or /W4 /WX refuses: negating an unsigned number, flexible array members,
 * initializers that are not constant, a variable that only a jump leaves unset, and strcpy(). */
#pragma warning(disable : 4146 4200 4204 4221 4701 4703 4996)
#endif

#ifdef __clang__
#pragma clang diagnostic ignored "-Wunused-function" /* of the headers, which others share */
#endif
