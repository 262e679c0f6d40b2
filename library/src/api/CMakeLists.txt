target_sources(brickfft_objects PRIVATE desc.c exec.c foreign.c helpers.c lone_line.c plan.c
  solver.c system.c)
