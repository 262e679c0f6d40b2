target_sources(brickfft_objects PRIVATE create.c gather.c summary.c threads.c)
