// The callback of one brick, with its data.
#ifndef BFFT_TESTS_PROBE_H
#define BFFT_TESTS_PROBE_H

#include "harness/buffer.h"
#include "harness/problem.h"

class Probe
{
public:
    // Bricks with different numbers get different functions, as far as there are any.
    Probe(const Problem &problem, bfft_side side, const bfft_brick &brick, Callbacks mode,
          void *buffer, int number);

    // Holds the brick's values, densely, unless the mode is `mirrored` or `stored`.
    Buffer &values();
    void send(void *stream);
    void install(bfft_exec *exec, int brick_index) const;
    // For a test that runs a multiplier's passes itself, on the CPU.
    std::pair<bfft_multiply_fn, void *> multiply_on_host() const;
    // Fetches the data, and throws if the callback saw anything that the header rules out.
    void verify(void *stream);

private:
    bfft_side side_;
    bfft_precision precision_;
    int function_number_;
    int64_t count_;
    std::vector<bool> is_expected_; // by ordinal; ghosts that stand for nothing are not
    Buffer data_, values_, visits_;
};

#endif
