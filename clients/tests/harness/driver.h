// GPU memory and streams as a user's program has them, from the vendor's library, opened at run
// time. Failures throw.
#ifndef BFFT_TESTS_DRIVER_H
#define BFFT_TESTS_DRIVER_H

#include <cstddef>

class Driver
{
public:
    virtual ~Driver() = default;
    virtual void *allocate(int gpu, size_t bytes) = 0;
    virtual void upload(int gpu, void *to, const void *from, size_t bytes, void *stream) = 0;
    virtual void download(int gpu, void *to, const void *from, size_t bytes, void *stream) = 0;
    // One that is not ordered with the legacy default stream.
    virtual void *create_stream(int gpu) = 0;
    virtual void synchronize(int gpu, void *stream) = 0;
    // These two serve destructors, and so end the program on failure.
    virtual void release(int gpu, void *memory) noexcept = 0;
    virtual void destroy_stream(int gpu, void *stream) noexcept = 0;
};

// That of the back end under test.
Driver &driver();

#endif
