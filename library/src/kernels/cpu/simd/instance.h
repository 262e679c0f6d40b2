/* One table of kernels. The build compiles this for each instruction set and precision, and
 * defines BFFT_KERNELS_NAME, BFFT_VECTOR_BYTES, BFFT_REAL_BYTES and the butterflies. */
#include "kernels/cpu/simd/dense.h"
#include "kernels/cpu/simd/moves.h"
#include "kernels/cpu/simd/products.h"
#include "kernels/cpu/simd/rounds.h"

extern const struct bfft_cpu_format_kernels BFFT_FAMILY_NAME(formats);
extern const struct bfft_cpu_trig_kernels BFFT_FAMILY_NAME(trig);
extern const struct bfft_cpu_odd_kernels BFFT_FAMILY_NAME(odd);

const bfft_cpu_kernels BFFT_KERNELS_NAME = {
    .lanes = LANES,
    .vector_bytes = VECTOR_BYTES,
    .radices = {BFFT_EACH_RADIX(RADIX_ENTRY)},
    .large_primes = {WORK_ROUNDS_ENTRY(_prime)},
    .load = {MOVES_ENTRY(load_complex), MOVES_ENTRY(load_real)},
    .store = {MOVES_ENTRY(store_complex), MOVES_ENTRY(store_real)},
    .stream = stream_bytes,
    .stream_pieces = stream_pieces,
    .fence = fence_streams,
    .clear = clear_values,
    .scale = scale_values,
    .multiply_by_table = multiply_by_table,
    .multiply = {multiply_values, multiply_values_by_reals, multiply_reals},
    .multiply_by_stored =
        {{[BFFT_ACCESS_ROWS] = complex_by_rows, [BFFT_ACCESS_COLUMNS] = complex_by_columns},
         {[BFFT_ACCESS_ROWS] = real_by_rows, [BFFT_ACCESS_COLUMNS] = real_by_columns}},
    .twiddle = twiddle_values,
    .tabulate_twiddles = tabulate_twiddles,
    .untangle = untangle,
    .tangle = tangle,
    .untangle_to_rows = untangle_to_rows,
    .tangle_from_rows = tangle_from_rows,
    .mirror = mirror,
    .dense = {.split_table = split_table,
              .multiply = multiply_dense,
              .untangle = untangle_dense,
              .tangle = tangle_dense,
              .mirror = mirror_dense,
              .widen = widen_dense,
              .narrow = narrow_dense},
    .formats = &BFFT_FAMILY_NAME(formats),
    .trig = &BFFT_FAMILY_NAME(trig),
    .odd = &BFFT_FAMILY_NAME(odd),
};
