/* A leg is the run of rounds that does one transform, so a round trip or a plane has two. Each has
 * its own tables besides its twiddles, and their names in the text end in the leg's number. */
#ifndef BFFT_KERNELS_GPU_LEGS_H
#define BFFT_KERNELS_GPU_LEGS_H

#include "kernels/gpu/writer.h"

bfft_status bfft_leg_tables_add(bfft_writer *w, const bfft_schedule *s, int leg);

#endif
