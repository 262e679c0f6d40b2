target_sources(brickfft_objects PRIVATE
  build.c builder.c describe.c emit.c field.c layouts.c memory.c split.c step.c task.c
  long/bluestein.c long/factor.c long/long_line.c long/parts.c long/trig.c
  lower/chain.c lower/landing.c lower/link.c lower/meeting.c lower/replicate.c lower/shared_axis.c
  lower/slabs.c lower/stage.c
  route/fastest.c route/route.c)
