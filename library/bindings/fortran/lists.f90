! Lists of modes, with Fortran's order of axes and its first index.
module brickfft_lists
    use, intrinsic :: iso_c_binding, only: c_int64_t, c_loc, c_null_ptr
    use brickfft_c
    use brickfft_constants
    use brickfft_status
    implicit none (type, external)
    private
    public :: bfft_list, list_to_c

    ! Mode m is at indices(:, m), where 1 is the wavenumber 0, and 0 is the wavenumber -1.
    type :: bfft_list
        integer(c_int64_t), allocatable :: indices(:, :), stride(:)
        type(bfft_device) :: device
    end type bfft_list

    interface bfft_list
        module procedure new_list
    end interface bfft_list

contains

    ! Compilers differ in whether their own constructor converts default integers.
    pure function new_list(indices, stride, device) result(list)
        integer, intent(in) :: indices(:, :)
        integer, intent(in), optional :: stride(:)
        type(bfft_device), intent(in), optional :: device
        type(bfft_list) :: list
        allocate (list%indices, source=int(indices, c_int64_t))
        if (present(stride)) allocate (list%stride, source=int(stride, c_int64_t))
        if (present(device)) list%device = device
    end function new_list

    ! The converted list points into `indices`.
    integer function list_to_c(converted, indices, list, ndim) result(status)
        type(c_list), intent(out) :: converted
        integer(c_int64_t), allocatable, target, intent(out) :: indices(:, :)
        type(bfft_list), intent(in) :: list
        integer, intent(in) :: ndim
        integer :: failed
        status = check_position("the number of axes", ndim, BFFT_MAX_DIMS)
        if (status == BFFT_OK .and. .not. allocated(list%indices)) then
            status = fail("the list's indices are not allocated")
        end if
        if (status == BFFT_OK .and. allocated(list%stride)) then
            status = check_size("the list's stride", size(list%stride), ndim)
            if (status == BFFT_OK) converted%stride(ndim:1:-1) = list%stride
        end if
        if (status /= BFFT_OK) return
        converted%width = size(list%indices, 1)
        converted%count = size(list%indices, 2, c_int64_t)
        converted%device = list%device
        converted%indices = c_null_ptr
        allocate (indices(converted%width, converted%count), stat=failed)
        if (failed /= 0) then
            status = c_internal_fail(BFFT_ERR_MEMORY, to_c("out of memory in bfft_desc_add_list"))
        else if (size(indices, kind=c_int64_t) > 0) then
            indices(converted%width:1:-1, :) = list%indices - 1
            converted%indices = c_loc(indices)
        end if
    end function list_to_c
end module brickfft_lists
