! Making plans, and asking them questions.
module brickfft_planning
    use, intrinsic :: iso_c_binding, only: c_double, c_int64_t, c_null_ptr, c_ptr
    use brickfft_bricks
    use brickfft_c
    use brickfft_constants
    use brickfft_describing, only: bfft_desc
    use brickfft_status
    implicit none (type, external)
    private
    public :: bfft_plan, bfft_kernel_info, bfft_plan_create, bfft_plan_destroy
    public :: bfft_desc_create_inverse, bfft_plan_brick_count, bfft_plan_get_brick
    public :: bfft_plan_get_buffer_bytes, bfft_plan_get_work_bytes, bfft_plan_get_total_bytes
    public :: bfft_plan_describe
    public :: bfft_plan_phase_count, bfft_plan_get_phase, bfft_plan_trace_count
    public :: bfft_plan_get_trace, bfft_plan_kernel_count, bfft_plan_get_kernel
    public :: bfft_plan_get_kernel_counts

    type :: bfft_plan
        type(c_ptr) :: handle = c_null_ptr
        integer :: ndim = 0
    end type bfft_plan

    type :: bfft_kernel_info
        character(:), allocatable :: name
        integer(c_int64_t) :: threads = 0, registers = 0, spill_bytes = 0, shared_bytes = 0
    end type bfft_kernel_info

contains

    subroutine bfft_plan_create(plan, desc, stat)
        type(bfft_plan), intent(out) :: plan
        type(bfft_desc), intent(in) :: desc
        integer, intent(out), optional :: stat
        plan%ndim = desc%ndim
        call report(c_plan_create(plan%handle, desc%handle), stat)
    end subroutine bfft_plan_create

    subroutine bfft_plan_destroy(plan)
        type(bfft_plan), intent(inout) :: plan
        call c_plan_destroy(plan%handle)
        plan = bfft_plan()
    end subroutine bfft_plan_destroy

    subroutine bfft_desc_create_inverse(desc, plan, stat)
        type(bfft_desc), intent(out) :: desc
        type(bfft_plan), intent(in) :: plan
        integer, intent(out), optional :: stat
        desc%ndim = plan%ndim
        call report(c_desc_create_inverse(desc%handle, plan%handle), stat)
    end subroutine bfft_desc_create_inverse

    integer function bfft_plan_brick_count(plan, side) result(count)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: side
        count = c_plan_brick_count(plan%handle, side)
    end function bfft_plan_brick_count

    subroutine bfft_plan_get_brick(plan, side, index, brick, stat)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: side, index
        type(bfft_brick), intent(out) :: brick
        integer, intent(out), optional :: stat
        type(c_brick) :: found
        integer :: status
        status = check_position("index", index, bfft_plan_brick_count(plan, side))
        if (status == BFFT_OK) status = c_plan_get_brick(plan%handle, side, index - 1, found)
        if (status == BFFT_OK) call brick_from_c(brick, found, plan%ndim)
        call report(status, stat)
    end subroutine bfft_plan_get_brick

    subroutine bfft_plan_get_buffer_bytes(plan, side, index, bytes, stat)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: side, index
        integer(c_int64_t), intent(out) :: bytes
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("index", index, bfft_plan_brick_count(plan, side))
        if (status == BFFT_OK) status = c_plan_get_buffer_bytes(plan%handle, side, index - 1, bytes)
        call report(status, stat)
    end subroutine bfft_plan_get_buffer_bytes

    subroutine bfft_plan_get_work_bytes(plan, device, bytes, stat)
        type(bfft_plan), intent(in) :: plan
        type(bfft_device), intent(in) :: device
        integer(c_int64_t), intent(out) :: bytes
        integer, intent(out), optional :: stat
        call report(c_plan_get_work_bytes(plan%handle, device, bytes), stat)
    end subroutine bfft_plan_get_work_bytes

    subroutine bfft_plan_get_total_bytes(plan, device, bytes, stat)
        type(bfft_plan), intent(in) :: plan
        type(bfft_device), intent(in) :: device
        integer(c_int64_t), intent(out) :: bytes
        integer, intent(out), optional :: stat
        call report(c_plan_get_total_bytes(plan%handle, device, bytes), stat)
    end subroutine bfft_plan_get_total_bytes

    function bfft_plan_describe(plan) result(text)
        type(bfft_plan), intent(in) :: plan
        character(:), allocatable :: text
        text = from_c(c_plan_describe(plan%handle))
    end function bfft_plan_describe

    integer function bfft_plan_phase_count(plan) result(count)
        type(bfft_plan), intent(in) :: plan
        count = c_plan_phase_count(plan%handle)
    end function bfft_plan_phase_count

    subroutine bfft_plan_get_phase(plan, index, name, seconds, stat)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: index
        character(:), allocatable, intent(out) :: name
        real(c_double), intent(out) :: seconds
        integer, intent(out), optional :: stat
        type(c_ptr) :: found
        integer :: status
        status = check_position("index", index, bfft_plan_phase_count(plan))
        if (status == BFFT_OK) status = c_plan_get_phase(plan%handle, index - 1, found, seconds)
        if (status == BFFT_OK) name = from_c(found)
        call report(status, stat)
    end subroutine bfft_plan_get_phase

    integer function bfft_plan_trace_count(plan) result(count)
        type(bfft_plan), intent(in) :: plan
        count = c_plan_trace_count(plan%handle)
    end function bfft_plan_trace_count

    subroutine bfft_plan_get_trace(plan, index, times, stat)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: index
        type(bfft_node_times), intent(out) :: times
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("index", index, bfft_plan_trace_count(plan))
        if (status == BFFT_OK) status = c_plan_get_trace(plan%handle, index - 1, times)
        times%phase = times%phase + 1
        call report(status, stat)
    end subroutine bfft_plan_get_trace

    integer function bfft_plan_kernel_count(plan) result(count)
        type(bfft_plan), intent(in) :: plan
        count = c_plan_kernel_count(plan%handle)
    end function bfft_plan_kernel_count

    subroutine bfft_plan_get_kernel(plan, index, info, stat)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: index
        type(bfft_kernel_info), intent(out) :: info
        integer, intent(out), optional :: stat
        type(c_kernel_info) :: found
        integer :: status
        status = check_position("index", index, bfft_plan_kernel_count(plan))
        if (status == BFFT_OK) status = c_plan_get_kernel(plan%handle, index - 1, found)
        if (status == BFFT_OK) then
            info%name = from_c(found%name)
            info%threads = found%threads
            info%registers = found%registers
            info%spill_bytes = found%spill_bytes
            info%shared_bytes = found%shared_bytes
        end if
        call report(status, stat)
    end subroutine bfft_plan_get_kernel

    subroutine bfft_plan_get_kernel_counts(plan, index, counts, stat)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: index
        type(bfft_kernel_counts), intent(out) :: counts
        integer, intent(out), optional :: stat
        integer :: status
        status = check_position("index", index, bfft_plan_kernel_count(plan))
        if (status == BFFT_OK) status = c_plan_get_kernel_counts(plan%handle, index - 1, counts)
        call report(status, stat)
    end subroutine bfft_plan_get_kernel_counts
end module brickfft_planning
