/* WIDE compiles a loop of the bench with AVX2 too, so that no contender waits for it. */
#ifndef SUPPORT_WIDE_H
#define SUPPORT_WIDE_H

#include <stdint.h> /* for __GLIBC__ */

/* A sanitizer's run time is not ready when the dynamic linker picks among clones. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

#endif
