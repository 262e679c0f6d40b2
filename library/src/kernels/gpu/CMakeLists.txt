target_sources(brickfft_objects PRIVATE kernel.c)
