target_sources(brickfft_objects PRIVATE options.c pool.c status.c text.c)
