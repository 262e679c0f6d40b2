target_sources(brickfft_objects PRIVATE
  arguments.c bindings.c capture.c exchange.c executor.c footprint.c gpu_pass.c launches.c
  network.c overlaps.c program.c run.c state.c thread_number.c timeline.c transfer.c turn.c)
