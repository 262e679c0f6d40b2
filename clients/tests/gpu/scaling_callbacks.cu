// Callbacks for complex doubles. Loads and stores multiply by the number at `user`. nvcc builds
// them as LTO-IR; for the simulator this text stands in for that, so it includes nothing.
struct span_start {
    double *buffer;
    long long offset;
};

extern "C" __device__ void bfft_load(const span_start *span, double *value, const double *user)
{
    for (int part = 0; part < 2; part++)
        value[part] = span->buffer[2 * span->offset + part] * *user;
}

extern "C" __device__ void bfft_store(const span_start *span, const double *value,
                                      const double *user)
{
    for (int part = 0; part < 2; part++)
        span->buffer[2 * span->offset + part] = value[part] * *user;
}

// For a coupled axis of three entries, which each take the place of the one before.
extern "C" __device__ void bfft_multiply(const span_start *, double *values, void *)
{
    for (int part = 0; part < 2; part++) {
        const double first = values[part];
        values[part] = values[2 + part];
        values[2 + part] = values[4 + part];
        values[4 + part] = first;
    }
}
