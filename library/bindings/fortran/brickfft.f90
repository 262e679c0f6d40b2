! BrickFFT for Fortran. See docs/fortran.md.
!
! Whatever is written in Fortran counts as a Fortran array does: axis 1 is the fastest, positions
! start at 1, and a box includes its upper bounds.
module brickfft
    use brickfft_bricks, only: bfft_brick, bfft_brick_set_halo, bfft_next_fast_length, &
        bfft_wavenumber
    use brickfft_c, only: bfft_device, bfft_kernel_counts, bfft_node_times
    use brickfft_constants
    use brickfft_describing
    use brickfft_executing
    use brickfft_lists, only: bfft_list
    use brickfft_planning
    use brickfft_ranks
    use brickfft_settings
    use brickfft_status, only: bfft_describe_system, bfft_last_error, bfft_status_name, bfft_version
    implicit none (type, external)
    public
end module brickfft
