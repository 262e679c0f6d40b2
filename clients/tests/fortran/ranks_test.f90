! The module with the integer communicators of `use mpi`. The sample pencils.f90 has mpi_f08's.
program ranks_test
    use, intrinsic :: iso_c_binding, only: c_double
    use brickfft
    use checks
    use mpi
    implicit none (type, external)
    integer, parameter :: n(3) = [6, 5, 2]
    real(c_double) :: x(6, 5, 2)
    complex(c_double) :: y(6, 5, 2)
    real(c_double), allocatable :: mine(:, :, :)
    complex(c_double), allocatable :: modes(:, :, :)
    character(:), allocatable :: text
    type(bfft_desc) :: desc
    type(bfft_plan) :: plan
    type(bfft_brick) :: a, b
    integer :: rank, ranks, reversed, stat

    call MPI_Init(stat)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, stat)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, stat)
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, stat)
    call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
    call bfft_desc_set_comm(desc, MPI_COMM_NULL, stat)
    call check_refused(stat, "MPI_COMM_NULL")
    call bfft_desc_set_comm(desc, reversed)
    call bfft_desc_set_grid(desc, BFFT_OUTPUT, [1, ranks, 1])
    call bfft_plan_create(plan, desc)
    call bfft_plan_get_brick(plan, BFFT_INPUT, 1, a)
    call bfft_plan_get_brick(plan, BFFT_OUTPUT, 1, b)
    call check(rank > 0 .or. b%upper(2) == 5, "ranks are those of the communicator")

    x = noise(n)
    y = direct_dft(x, [.true., .true., .true.])
    allocate (mine, source=x(:, :, a%lower(3):a%upper(3)))
    allocate (modes(4, b%lower(2):b%upper(2), 2))
    if (rank == 0) then
        call bfft_execute(plan, mine, modes(:3, :, :), stat=stat)
    else
        call bfft_execute(plan, mine, modes, stat=stat)
    end if
    call check_refused(stat, "the output is a section of 3 x")
    call bfft_execute(plan, mine, modes)
    call check_close(modes, y(:4, b%lower(2):b%upper(2), :), "slabs, of which one is empty")
    call bfft_describe_mpi(text)
    call check(index(text, "running: yes") > 0, "the description of MPI")

    call bfft_plan_destroy(plan)
    call bfft_desc_destroy(desc)
    call MPI_Comm_free(reversed, stat)
    call MPI_Finalize(stat)
end program ranks_test
