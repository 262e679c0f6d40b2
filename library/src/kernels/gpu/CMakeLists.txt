target_sources(brickfft_objects PRIVATE
  access.c banks.c copy.c counts.c formats.c indices.c kernel.c launch.c legs.c loops.c meeting.c
  rules.c schedule.c sectors.c shape.c shared.c stockham.c tile.c writer.c)
