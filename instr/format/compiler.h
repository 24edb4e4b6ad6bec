/* Hints for compilers that take them. */
#ifndef PIXLOG_FORMAT_COMPILER_H
#define PIXLOG_FORMAT_COMPILER_H

#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#else
#define PRINTF_LIKE(string, first)
#endif

#ifdef __GNUC__
#define FLATTEN __attribute__((flatten))   /* for a loop that runs once a record */
#define APART __attribute__((noinline))    /* for what such a loop seldom calls */
#define UNROLLED _Pragma("GCC unroll 128") /* for a loop over a constant table */
#define PREFETCH(address) __builtin_prefetch(address)
#define RETURNS_NONNULL __attribute__((returns_nonnull))
#define ASSUME(fact) ((fact) ? (void)0 : __builtin_unreachable()) /* that analyzers cannot see */
#else
#define FLATTEN
#define APART
#define UNROLLED
#define PREFETCH(address) ((void)(address))
#define RETURNS_NONNULL
#define ASSUME(fact) ((void)0)
#endif

#endif
