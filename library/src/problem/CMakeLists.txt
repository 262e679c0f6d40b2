target_sources(brickfft_objects PRIVATE bricks.c desc.c lists.c operand.c problem.c transform.c)
