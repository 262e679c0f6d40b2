/* Passes on the CPU. */
#ifndef BFFT_KERNELS_CPU_CPU_H
#define BFFT_KERNELS_CPU_CPU_H

#include "base/pool.h"
#include "kernels/rules.h"

typedef enum bfft_isa { BFFT_ISA_BASELINE, BFFT_ISA_AVX2, BFFT_ISA_AVX512 } bfft_isa;

/* The widest instruction set that both this build and this processor have. Narrower ones work too.
 */
bfft_isa bfft_cpu_best_isa(void);

static inline const char *bfft_isa_name(bfft_isa isa)
{
    return isa == BFFT_ISA_AVX512 ? "avx512" : isa == BFFT_ISA_AVX2 ? "avx2" : "baseline";
}
extern const bfft_rules bfft_cpu_rules;
bfft_limits bfft_cpu_limits(bfft_isa isa, bfft_precision precision);

/* A pass with its kernels chosen and its tables made. The bfft_pass must outlive it. */
typedef struct bfft_cpu_pass bfft_cpu_pass;

/* A pass may do only a chunk of a field that is too large for the caches. `field_bytes` has, for
 * each view, what all those passes access together. It is NULL for a pass on its own. */
bfft_status bfft_cpu_pass_create(bfft_cpu_pass **prepared, const bfft_pass *pass,
                                 const int64_t *field_bytes, bfft_isa isa, int threads);
void bfft_cpu_pass_destroy(bfft_cpu_pass *prepared);
/* Its tables that have never been asked for again will be freed with it, so that the next pass gets
 * their memory, which is warm. */
void bfft_cpu_pass_abandon_tables(const bfft_cpu_pass *prepared);
/* For all threads together. */
int64_t bfft_cpu_pass_scratch_bytes(const bfft_cpu_pass *prepared);

/* The shared tables that some passes hold. It starts with only a pool for the list. */
typedef struct bfft_cpu_table_tally {
    bfft_pool *pool;
    int64_t count;
    const void **entries;
} bfft_cpu_table_tally;

/* Adds the pass's own memory to *bytes, and its shared tables to the tally. */
bfft_status bfft_cpu_pass_count_bytes(const bfft_cpu_pass *prepared, bfft_cpu_table_tally *tally,
                                      int64_t *bytes);
/* Each table counts once. */
int64_t bfft_cpu_table_tally_bytes(const bfft_cpu_table_tally *tally);

/* A user's function for one operand. */
typedef struct bfft_cpu_callback {
    bfft_load_fn fill; /* a load, or a multiply, which has the same type */
    bfft_store_fn take;
    void *user;
} bfft_cpu_callback;

typedef struct bfft_cpu_callbacks {
    /* By view. Each is empty unless its view allows callbacks. */
    bfft_cpu_callback views[BFFT_OPERAND_COUNT];
    /* If set, the calling thread runs this now and then, to keep messages moving. */
    void (*poll)(void *user);
    void *poll_user;
} bfft_cpu_callbacks;

/* Allocates nothing. Buffers are aligned to the real type, and `scratch` to 64 bytes. */
void bfft_cpu_pass_run(const bfft_cpu_pass *prepared, void *const *buffers,
                       const bfft_cpu_callbacks *callbacks, void *scratch);

#endif
