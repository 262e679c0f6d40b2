! Checking an array against the side of a plan that it is passed for.
module brickfft_arrays
    use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int64_t, c_intptr_t, c_loc, &
        c_null_ptr, c_ptr
    use brickfft_c
    use brickfft_constants
    use brickfft_planning, only: bfft_plan
    use brickfft_status
    implicit none (type, external)
    private
    public :: array_facts, inspect, check_array

    character(*), parameter :: REMEDY = &
        "for a part of an array, pass a section or its first element"

    type :: array_facts
        type(c_ptr) :: address = c_null_ptr
        logical :: contiguous = .true.
        integer :: rank = 0, real_bytes = 0, element_bytes = 0
        integer(c_int64_t) :: shape(15) = 1
        integer(c_int64_t) :: stride(BFFT_MAX_DIMS) = 0  ! in bytes, unless it is contiguous
    end type array_facts

    interface inspect
        module procedure inspect_s, inspect_c, inspect_d, inspect_z
    end interface inspect

contains

    type(c_ptr) function address_of(element)
        type(*), target :: element
        address_of = c_loc(element)
    end function address_of

    ! Standard Fortran has no other way to learn where the elements of a section lie.
    type(c_ptr) function locate(array, i) result(address)
        class(*), target :: array(..)
        integer, intent(in) :: i(BFFT_MAX_DIMS)
        select rank (array)
        rank (1)
            address = address_of(array(i(1)))
        rank (2)
            address = address_of(array(i(1), i(2)))
        rank (3)
            address = address_of(array(i(1), i(2), i(3)))
        rank (4)
            address = address_of(array(i(1), i(2), i(3), i(4)))
        rank (5)
            address = address_of(array(i(1), i(2), i(3), i(4), i(5)))
        rank (6)
            address = address_of(array(i(1), i(2), i(3), i(4), i(5), i(6)))
        rank (7)
            address = address_of(array(i(1), i(2), i(3), i(4), i(5), i(6), i(7)))
        rank (8)
            address = address_of(array(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8)))
        rank default
            address = c_null_ptr
        end select
    end function locate

    subroutine inspect_section(facts, array)
        type(array_facts), intent(inout) :: facts
        class(*), target :: array(..)
        integer :: at(BFFT_MAX_DIMS), axis
        at = 1
        facts%address = locate(array, at)
        do axis = 1, min(facts%rank, BFFT_MAX_DIMS)
            at(axis) = merge(2, 1, facts%shape(axis) > 1)
            facts%stride(axis) = transfer(locate(array, at), 0_c_intptr_t) - &
                transfer(facts%address, 0_c_intptr_t)
            at(axis) = 1
        end do
    end subroutine inspect_section

    function describe(array, real_bytes, parts) result(facts)
        type(*), target :: array(..)
        integer, intent(in) :: real_bytes, parts
        type(array_facts) :: facts
        facts = array_facts(rank=rank(array), real_bytes=real_bytes, element_bytes=parts*real_bytes)
        if (facts%rank > 0) then
            facts%shape(:facts%rank) = shape(array, c_int64_t)
            if (any(facts%shape == 0)) return
            facts%contiguous = is_contiguous(array)
        end if
        if (facts%contiguous) facts%address = c_loc(array)
    end function describe

    function inspect_s(array) result(facts)
        real(c_float), target :: array(..)
        type(array_facts) :: facts
        facts = describe(array, 4, 1)
        if (.not. facts%contiguous) call inspect_section(facts, array)
    end function inspect_s

    function inspect_c(array) result(facts)
        complex(c_float), target :: array(..)
        type(array_facts) :: facts
        facts = describe(array, 4, 2)
        if (.not. facts%contiguous) call inspect_section(facts, array)
    end function inspect_c

    function inspect_d(array) result(facts)
        real(c_double), target :: array(..)
        type(array_facts) :: facts
        facts = describe(array, 8, 1)
        if (.not. facts%contiguous) call inspect_section(facts, array)
    end function inspect_d

    function inspect_z(array) result(facts)
        complex(c_double), target :: array(..)
        type(array_facts) :: facts
        facts = describe(array, 8, 2)
        if (.not. facts%contiguous) call inspect_section(facts, array)
    end function inspect_z

    integer function check_array(plan, side, name, array) result(status)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: side
        character(*), intent(in) :: name
        type(array_facts), intent(in) :: array
        type(c_side_facts) :: wanted
        logical :: in_place, backwards
        integer(c_int64_t) :: given, bytes
        status = BFFT_OK
        if (c_plan_brick_count(plan%handle, side) /= 1) return
        call c_internal_get_side(plan%handle, side, wanted)
        call c_internal_count_ghosts(plan%handle, side, wanted%ghosts)
        in_place = iand(wanted%flags, BFFT_IN_PLACE) /= 0
        ! In place, the input's check covers the buffer. With a callback, it may hold any type.
        if (in_place .and. side == BFFT_OUTPUT) return
        if (iand(wanted%flags, &
            merge(BFFT_LOAD_CALLBACKS, BFFT_STORE_CALLBACKS, side == BFFT_INPUT)) /= 0) then
            wanted%element_bytes = array%element_bytes
            if (.not. array%contiguous) status = check_section(plan, side, name, array, wanted)
            return
        end if
        if (array%real_bytes /= wanted%real_bytes) then
            status = fail(name//" has another precision than the plan stores there")
        else if (array%element_bytes > wanted%element_bytes .and. .not. in_place) then
            status = fail(name//" is complex, and the plan stores reals there")
        end if
        ! The size of what lies behind an element, or an array of assumed size, is unknown.
        if (status /= BFFT_OK .or. array%rank == 0 .or. any(array%shape < 0)) return
        status = c_plan_get_buffer_bytes(plan%handle, side, 0, bytes)
        if (.not. array%contiguous) then
            status = check_section(plan, side, name, array, wanted)
            ! In place, the output may use the gaps, but must end where the section's rows do.
            given = maxval(abs(array%stride)*array%shape(:BFFT_MAX_DIMS))
            if (status == BFFT_OK .and. in_place) status = check_bytes(name, given, bytes)
            return
        end if
        backwards = runs_backwards(plan, side)
        if (in_place .and. .not. backwards) backwards = runs_backwards(plan, BFFT_OUTPUT)
        if (backwards) then
            status = fail(name//" is a whole array, and its brick has a negative stride; "//REMEDY)
        else
            status = check_bytes(name, product(array%shape)*array%element_bytes, bytes)
        end if
        if (status == BFFT_OK .and. array%rank == plan%ndim .and. array%rank > 1) then
            status = check_shape(plan, side, name, array, wanted)
        end if
    end function check_array

    integer function check_bytes(name, given, needed) result(status)
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: given, needed
        status = BFFT_OK
        if (given < needed) status = fail(name//" has "//trim(listed([given]))// &
            " bytes, and needs "//trim(listed([needed])))
    end function check_bytes

    ! A section must be the brick, with its ghosts. Axes with one entry count on neither side.
    integer function check_section(plan, side, name, array, wanted) result(status)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: side
        character(*), intent(in) :: name
        type(array_facts), intent(in) :: array
        type(c_side_facts), intent(in) :: wanted
        type(c_brick) :: brick
        integer(c_int64_t) :: extents(BFFT_MAX_DIMS)
        logical :: fits
        integer :: n, axis, own, shown
        n = plan%ndim
        status = c_plan_get_brick(plan%handle, side, 0, brick)
        if (any(brick%upper(:n) == brick%lower(:n))) return
        extents = brick%upper - brick%lower + wanted%ghosts
        fits = array%rank <= BFFT_MAX_DIMS .and. array%element_bytes == wanted%element_bytes .and. &
            count(array%shape > 1) == count(extents(:n) > 1)
        own = 0
        do axis = n, 1, -1
            if (extents(axis) == 1 .or. .not. fits) cycle
            own = own + findloc(array%shape(own + 1:) > 1, .true., 1)
            fits = array%shape(own) == extents(axis) .and. &
                array%stride(own) == brick%stride(axis)*wanted%element_bytes
        end do
        if (fits) return
        shown = min(array%rank, BFFT_MAX_DIMS)
        status = fail(name//" is a section of "//trim(listed(array%shape(:array%rank)))// &
            " with the strides "//trim(listed(array%stride(:shown)/array%element_bytes))// &
            ", and "//brick_in_words(brick, extents(:n), wanted))
    end function check_section

    function brick_in_words(brick, extents, wanted) result(text)
        type(c_brick), intent(in) :: brick
        integer(c_int64_t), intent(in) :: extents(:)
        type(c_side_facts), intent(in) :: wanted
        character(:), allocatable :: text
        text = "its brick is "//trim(listed(extents(size(extents):1:-1)))
        if (any(wanted%ghosts > 0)) text = text//", ghosts included,"
        text = text//" with the strides "//trim(listed(brick%stride(size(extents):1:-1)))
    end function brick_in_words

    ! Whether some elements of the brick lie before its first in memory.
    logical function runs_backwards(plan, side)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: side
        type(c_brick) :: brick
        runs_backwards = c_plan_get_brick(plan%handle, side, 0, brick) == BFFT_OK
        if (runs_backwards) then
            runs_backwards = any(brick%stride < 0 .and. brick%upper - brick%lower > 1)
        end if
    end function runs_backwards

    ! The length in bytes of the output brick's first axis.
    integer(c_int64_t) function output_row(plan)
        type(bfft_plan), intent(in) :: plan
        type(c_side_facts) :: facts
        type(c_brick) :: brick
        output_row = 0
        call c_internal_get_side(plan%handle, BFFT_OUTPUT, facts)
        call c_internal_count_ghosts(plan%handle, BFFT_OUTPUT, facts%ghosts)
        if (c_plan_get_brick(plan%handle, BFFT_OUTPUT, 0, brick) /= BFFT_OK) return
        output_row = (brick%upper(plan%ndim) - brick%lower(plan%ndim) + facts%ghosts(plan%ndim))* &
            facts%element_bytes
    end function output_row

    ! An array with the field's rank will be indexed as the brick, so it must be the brick. This
    ! catches lengths in C's order, halos, and the strides of BFFT_LAYOUT_FASTEST. It works on C's
    ! brick, since Fortran's would be allocated at each execution.
    integer function check_shape(plan, side, name, array, wanted) result(status)
        type(bfft_plan), intent(in) :: plan
        integer, intent(in) :: side
        character(*), intent(in) :: name
        type(array_facts), intent(in) :: array
        type(c_side_facts), intent(in) :: wanted
        type(c_brick) :: brick
        integer(c_int64_t) :: extents(BFFT_MAX_DIMS), stride
        logical :: fits
        integer :: n, axis
        n = plan%ndim
        status = c_plan_get_brick(plan%handle, side, 0, brick)
        extents = brick%upper - brick%lower
        if (any(extents(:n) == 0)) return
        extents = extents + wanted%ghosts
        stride = array%shape(1)*array%element_bytes
        fits = stride == extents(n)*wanted%element_bytes
        if (.not. fits .and. iand(wanted%flags, BFFT_IN_PLACE) /= 0) then
            fits = stride == output_row(plan)
        end if
        fits = fits .and. (brick%stride(n) == 1 .or. extents(n) == 1)
        do axis = n - 1, 1, -1
            fits = fits .and. array%shape(n + 1 - axis) == extents(axis) .and. &
                (brick%stride(axis)*wanted%element_bytes == stride .or. extents(axis) == 1)
            stride = stride*extents(axis)
        end do
        if (fits) return
        status = fail(name//" is "//trim(listed(array%shape(:n)))//", and "// &
            brick_in_words(brick, extents(:n), wanted)//"; "//REMEDY)
    end function check_shape
end module brickfft_arrays
