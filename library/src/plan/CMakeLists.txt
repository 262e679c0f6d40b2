target_sources(brickfft_objects PRIVATE
  build.c builder.c describe.c emit.c field.c ghosts.c groups.c layouts.c memory.c scales.c
  split.c step.c table.c task.c
  lists/deal.c lists/route.c lists/sticks.c lists/tables.c
  long/bluestein.c long/factor.c long/long_line.c long/parts.c long/trig.c long/unpack.c
  lower/chain.c lower/ghost_blocks.c lower/landing.c lower/link.c lower/meeting.c
  lower/replicate.c lower/shared_axis.c lower/slabs.c lower/stage.c
  route/fastest.c route/route.c)
