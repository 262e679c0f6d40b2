target_sources(brickfft_objects PRIVATE
  areas.c attempt.c choose.c compare.c create.c domains.c estimate.c forecast.c gather.c modes.c options.c
  summary.c trial.c tune.c tuning_file.c)
