! Describing a transform. Fortran's axis a is C's axis ndim - a.
module brickfft_describing
    use, intrinsic :: iso_c_binding, only: c_double, c_int64_t, c_null_ptr, c_ptr
    use brickfft_bricks
    use brickfft_c
    use brickfft_constants
    use brickfft_lists
    use brickfft_status
    implicit none (type, external)
    private
    public :: bfft_desc, bfft_desc_create, bfft_desc_destroy, bfft_desc_set_axis
    public :: bfft_desc_set_scale, bfft_desc_set_flags, bfft_desc_set_halved_axis
    public :: bfft_desc_set_extent, bfft_desc_set_format, bfft_desc_set_planar
    public :: bfft_desc_set_exchange_format, bfft_desc_set_convolution, bfft_desc_add_brick
    public :: bfft_desc_clear_bricks, bfft_desc_set_layout, bfft_desc_set_grid
    public :: bfft_desc_set_devices, bfft_desc_set_nccl_comm, bfft_desc_set_option
    public :: bfft_desc_set_shared_axis, bfft_desc_set_ghosts, bfft_desc_set_whole_axis
    public :: bfft_desc_add_list

    type :: bfft_desc
        type(c_ptr) :: handle = c_null_ptr
        integer :: ndim = 0
    end type bfft_desc

    interface bfft_desc_create
        module procedure create, create_64
    end interface bfft_desc_create

    interface bfft_desc_set_extent
        module procedure set_extent, set_extent_64
    end interface bfft_desc_set_extent

    interface bfft_desc_set_ghosts
        module procedure set_ghosts, set_ghosts_64
    end interface bfft_desc_set_ghosts

contains

    subroutine create_64(desc, kind, precision, lengths, stat)
        type(bfft_desc), intent(out) :: desc
        integer, intent(in) :: kind, precision
        integer(c_int64_t), intent(in) :: lengths(:)
        integer, intent(out), optional :: stat
        integer(c_int64_t) :: reversed(size(lengths) + 1)
        desc%ndim = size(lengths)
        reversed(desc%ndim:1:-1) = lengths
        call report(c_desc_create(desc%handle, kind, precision, desc%ndim, reversed), stat)
    end subroutine create_64

    subroutine create(desc, kind, precision, lengths, stat)
        type(bfft_desc), intent(out) :: desc
        integer, intent(in) :: kind, precision, lengths(:)
        integer, intent(out), optional :: stat
        call create_64(desc, kind, precision, int(lengths, c_int64_t), stat)
    end subroutine create

    subroutine bfft_desc_destroy(desc)
        type(bfft_desc), intent(inout) :: desc
        call c_desc_destroy(desc%handle)
        desc = bfft_desc()
    end subroutine bfft_desc_destroy

    subroutine bfft_desc_set_axis(desc, axis, kind, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: axis, kind
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("axis", axis, desc%ndim)
        if (status == BFFT_OK) status = c_desc_set_axis(desc%handle, desc%ndim - axis, kind)
        call report(status, stat)
    end subroutine bfft_desc_set_axis

    subroutine bfft_desc_set_scale(desc, scale, stat)
        type(bfft_desc), intent(inout) :: desc
        real(c_double), intent(in) :: scale
        integer, intent(out), optional :: stat
        call report(c_desc_set_scale(desc%handle, scale), stat)
    end subroutine bfft_desc_set_scale

    subroutine bfft_desc_set_flags(desc, flags, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: flags
        integer, intent(out), optional :: stat
        call report(c_desc_set_flags(desc%handle, flags), stat)
    end subroutine bfft_desc_set_flags

    subroutine bfft_desc_set_halved_axis(desc, axis, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: axis
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("axis", axis, desc%ndim)
        if (status == BFFT_OK) status = c_desc_set_halved_axis(desc%handle, desc%ndim - axis)
        call report(status, stat)
    end subroutine bfft_desc_set_halved_axis

    subroutine set_extent_64(desc, side, axis, extent, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side, axis
        integer(c_int64_t), intent(in) :: extent
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("axis", axis, desc%ndim)
        if (status == BFFT_OK) then
          status = c_desc_set_extent(desc%handle, side, desc%ndim - axis, extent)
        end if
        call report(status, stat)
    end subroutine set_extent_64

    subroutine set_extent(desc, side, axis, extent, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side, axis, extent
        integer, intent(out), optional :: stat
        call set_extent_64(desc, side, axis, int(extent, c_int64_t), stat)
    end subroutine set_extent

    subroutine bfft_desc_set_format(desc, side, format, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side, format
        integer, intent(out), optional :: stat
        call report(c_desc_set_format(desc%handle, side, format), stat)
    end subroutine bfft_desc_set_format

    subroutine bfft_desc_set_planar(desc, side, planar, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side
        logical, intent(in) :: planar
        integer, intent(out), optional :: stat
        call report(c_desc_set_planar(desc%handle, side, merge(1, 0, planar)), stat)
    end subroutine bfft_desc_set_planar

    subroutine bfft_desc_set_exchange_format(desc, format, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: format
        integer, intent(out), optional :: stat
        call report(c_desc_set_exchange_format(desc%handle, format), stat)
    end subroutine bfft_desc_set_exchange_format

    subroutine bfft_desc_set_convolution(desc, multiplier, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: multiplier
        integer, intent(out), optional :: stat
        call report(c_desc_set_convolution(desc%handle, multiplier), stat)
    end subroutine bfft_desc_set_convolution

    subroutine bfft_desc_set_shared_axis(desc, axis, shared, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: axis
        logical, intent(in) :: shared
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("axis", axis, desc%ndim)
        if (status == BFFT_OK) then
            status = c_desc_set_shared_axis(desc%handle, desc%ndim - axis, merge(1, 0, shared))
        end if
        call report(status, stat)
    end subroutine bfft_desc_set_shared_axis

    subroutine set_ghosts_64(desc, side, axis, before, after, wraps, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side, axis
        integer(c_int64_t), intent(in) :: before, after
        logical, intent(in) :: wraps
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("axis", axis, desc%ndim)
        if (status == BFFT_OK) status = c_desc_set_ghosts(desc%handle, side, desc%ndim - axis, &
            before, after, merge(1, 0, wraps))
        call report(status, stat)
    end subroutine set_ghosts_64

    subroutine set_ghosts(desc, side, axis, before, after, wraps, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side, axis, before, after
        logical, intent(in) :: wraps
        integer, intent(out), optional :: stat
        call set_ghosts_64(desc, side, axis, int(before, c_int64_t), int(after, c_int64_t), wraps, &
            stat)
    end subroutine set_ghosts

    subroutine bfft_desc_add_brick(desc, side, brick, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side
        type(bfft_brick), intent(in) :: brick
        integer, intent(out), optional :: stat
        type(c_brick) :: converted
        integer :: status
        status = brick_to_c(converted, brick, desc%ndim)
        if (status == BFFT_OK) status = c_desc_add_brick(desc%handle, side, converted)
        call report(status, stat)
    end subroutine bfft_desc_add_brick

    subroutine bfft_desc_add_list(desc, side, list, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side
        type(bfft_list), intent(in) :: list
        integer, intent(out), optional :: stat
        type(c_list) :: converted
        integer(c_int64_t), allocatable, target :: indices(:, :)
        integer :: status
        status = list_to_c(converted, indices, list, desc%ndim)
        if (status == BFFT_OK) status = c_desc_add_list(desc%handle, side, converted)
        call report(status, stat)
    end subroutine bfft_desc_add_list

    subroutine bfft_desc_clear_bricks(desc, side, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side
        integer, intent(out), optional :: stat
        call report(c_desc_clear_bricks(desc%handle, side), stat)
    end subroutine bfft_desc_clear_bricks

    subroutine bfft_desc_set_layout(desc, side, layout, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side, layout
        integer, intent(out), optional :: stat
        call report(c_desc_set_layout(desc%handle, side, layout), stat)
    end subroutine bfft_desc_set_layout

    subroutine bfft_desc_set_whole_axis(desc, side, axis, whole, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side, axis
        logical, intent(in) :: whole
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("axis", axis, desc%ndim)
        if (status == BFFT_OK) then
            status = c_desc_set_whole_axis(desc%handle, side, desc%ndim - axis, merge(1, 0, whole))
        end if
        call report(status, stat)
    end subroutine bfft_desc_set_whole_axis

    subroutine bfft_desc_set_grid(desc, side, parts, stat)
        type(bfft_desc), intent(inout) :: desc
        integer, intent(in) :: side, parts(:)
        integer, intent(out), optional :: stat
        integer :: status
        status = check_size("parts", size(parts), desc%ndim)
        if (status == BFFT_OK) status = c_desc_set_grid(desc%handle, side, parts(desc%ndim:1:-1))
        call report(status, stat)
    end subroutine bfft_desc_set_grid

    subroutine bfft_desc_set_devices(desc, devices, stat)
        type(bfft_desc), intent(inout) :: desc
        type(bfft_device), intent(in) :: devices(:)
        integer, intent(out), optional :: stat
        call report(c_desc_set_devices(desc%handle, size(devices), devices), stat)
    end subroutine bfft_desc_set_devices

    subroutine bfft_desc_set_nccl_comm(desc, device, comm, stat)
        type(bfft_desc), intent(inout) :: desc
        type(bfft_device), intent(in) :: device
        type(c_ptr), intent(in) :: comm
        integer, intent(out), optional :: stat
        call report(c_desc_set_nccl_comm(desc%handle, device, comm), stat)
    end subroutine bfft_desc_set_nccl_comm

    subroutine bfft_desc_set_option(desc, name, value, stat)
        type(bfft_desc), intent(inout) :: desc
        character(*), intent(in) :: name, value
        integer, intent(out), optional :: stat
        call report(c_desc_set_option(desc%handle, to_c(name), to_c(value)), stat)
    end subroutine bfft_desc_set_option
end module brickfft_describing
