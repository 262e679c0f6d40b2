target_sources(brickfft_objects PRIVATE
  access.c banks.c copy.c kernel.c schedule.c sectors.c shape.c stockham.c writer.c)
