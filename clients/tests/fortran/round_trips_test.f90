! Round trips, lists, ghosts and whole axes, against direct sums.
module round_trip_cases
    use, intrinsic :: iso_c_binding, only: c_double, c_f_pointer, c_int64_t, c_loc, c_ptr
    use brickfft
    use checks
    implicit none (type, external)
    private
    public :: bands, components, ghosts, layouts

    integer, parameter :: n(3) = [6, 5, 4]
    logical, parameter :: every(3) = .true.

contains

    subroutine finish(plan, desc)
        type(bfft_plan), intent(inout) :: plan
        type(bfft_desc), intent(inout) :: desc
        call bfft_plan_destroy(plan)
        call bfft_plan_create(plan, desc)
        call bfft_desc_destroy(desc)
    end subroutine finish

    ! V psi is a matrix product, whose entries are the modes of V at the differences of the modes.
    subroutine bands()
        integer, parameter :: waves(3, 5) = reshape([2, 0, 1, 0, 0, 0, -1, 2, -2, 1, -2, 0, &
            -3, 1, 1], [3, 5])
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_exec) :: exec
        type(bfft_brick) :: b
        type(bfft_list) :: unset
        real(c_double) :: v(6, 5, 4)
        real(c_double), target :: stored(120)
        complex(c_double) :: spectrum(6, 5, 4), matrix(5, 5), psi(5, 3), v_psi(7, 3)
        integer :: d(3), i, j, stat
        v = noise(n)
        spectrum = direct_dft(v, every)/size(v)
        do j = 1, 5
            do i = 1, 5
                d = modulo(waves(:, i) - waves(:, j), n) + 1
                matrix(i, j) = spectrum(d(1), d(2), d(3))
            end do
        end do
        psi = reshape(spectrum(2:6, 2:4, 2), [5, 3])

        call bfft_desc_create(desc, BFFT_C2C_BACKWARD, BFFT_F64, [n, 3])
        call bfft_desc_set_axis(desc, 4, BFFT_AXIS_BATCH)
        call bfft_desc_set_convolution(desc, BFFT_MULTIPLIER_REAL)
        call bfft_desc_set_shared_axis(desc, 4, .true.)
        call bfft_desc_set_shared_axis(desc, 5, .true., stat)
        call check_refused(stat, "axis is 5; it must be from 1 to 4")
        call bfft_desc_set_flags(desc, BFFT_NORMALIZE)
        call bfft_desc_add_list(desc, BFFT_INPUT, unset, stat)
        call check_refused(stat, "not allocated")
        call bfft_desc_add_list(desc, BFFT_INPUT, bfft_list(waves + 1, [1, 5]), stat)
        call check_refused(stat, "stride has 2 entries")
        call bfft_desc_add_list(desc, BFFT_INPUT, bfft_list(waves + 1))
        call bfft_desc_add_list(desc, BFFT_OUTPUT, bfft_list(waves + 1, [1, 1, 1, 7]))
        call finish(plan, desc)
        call bfft_plan_get_brick(plan, BFFT_INPUT, 1, b)
        call check(all(b%upper == [5, 1, 1, 3]), "the first transformed axis counts the list")
        call bfft_plan_get_brick(plan, BFFT_MULTIPLIER, 1, b)
        call check(b%stride(4) == 0, "the bands share the multiplier")
        do i = 0, size(v) - 1
            d = mod(i/[1, 6, 30], n)
            stored(1 + sum(d*b%stride(:3))) = v(d(1) + 1, d(2) + 1, d(3) + 1)
        end do
        call bfft_exec_create(exec, plan)
        call bfft_exec_set_multiplier(exec, 1, c_loc(stored))
        call bfft_execute(plan, psi, v_psi(:5, :), exec)
        call check_close(spread(v_psi(:5, :), 3, 1), spread(matmul(matrix, psi), 3, 1), "V psi")
        call bfft_exec_destroy(exec)

        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
        call bfft_desc_add_list(desc, BFFT_OUTPUT, bfft_list(reshape([4, 0, 2, 1, 1, 1], [3, 2])))
        call finish(plan, desc)
        call bfft_execute(plan, v, psi(:2, 1))
        call check(abs(psi(1, 1)/size(v) - spectrum(4, 5, 2)) + &
            abs(psi(2, 1)/size(v) - spectrum(1, 1, 1)) < 1e-15_c_double, "indices start at 1")
        call bfft_desc_create(desc, BFFT_C2C_BACKWARD, BFFT_F64, n)
        call bfft_desc_add_list(desc, BFFT_INPUT, bfft_list(reshape([1, 0, 2, 1, 5, 2], [3, 2])))
        call bfft_plan_destroy(plan)
        call bfft_plan_create(plan, desc, stat)
        call check_refused(stat, "twice")
        call bfft_desc_destroy(desc)
    end subroutine bands

    ! Two components become their product, times the index along the first axis.
    recursive subroutine weigh_product(span, values, user)
        type(bfft_span), intent(in) :: span
        type(c_ptr), intent(in) :: values, user
        real(c_double), pointer :: entries(:, :), factor
        integer(c_int64_t) :: i
        call c_f_pointer(user, factor)
        call c_f_pointer(values, entries, [span%count, 2_c_int64_t])
        do i = 1, span%count
            entries(i, 1) = factor*entries(i, 1)*entries(i, 2)* &
                (span%index(1) + merge(i - 1, 0_c_int64_t, span%axis == 1))
        end do
    end subroutine weigh_product

    subroutine components()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_exec) :: exec
        real(c_double) :: a(6, 5, 4), b(6, 5, 4)
        real(c_double), target :: factor
        complex(c_double) :: y(6, 5, 4), both(4, 5, 4, 2), half(4, 5, 4)
        integer :: i
        a = noise(n)
        b = cos(3*a)
        y = direct_dft(a, every)
        both(:, :, :, 1) = y(:4, :, :)
        y = direct_dft(b, every)
        both(:, :, :, 2) = y(:4, :, :)
        y = direct_dft(a*b*reshape([(mod(i, 6) + 1, i = 0, 119)], n), every)
        factor = 1.0_c_double/size(a)**2
        call bfft_desc_create(desc, BFFT_C2R, BFFT_F64, [n, 2])
        call bfft_desc_set_axis(desc, 4, BFFT_AXIS_COUPLED)
        call bfft_desc_set_extent(desc, BFFT_OUTPUT, 4, 1)
        call bfft_desc_set_convolution(desc, BFFT_MULTIPLIER_REAL)
        call finish(plan, desc)
        call bfft_exec_create(exec, plan)
        call bfft_exec_set_multiply(exec, BFFT_ALL_BRICKS, weigh_product, c_loc(factor))
        call bfft_execute(plan, both, half, exec)
        call check_close(half, y(:4, :, :), "two components in, and one out")
        call bfft_exec_destroy(exec)
        call bfft_plan_destroy(plan)
    end subroutine components

    subroutine ghosts()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan, inverse
        real(c_double) :: wide(0:8, 5, 5), folded(6, 5, 4), back(0:8, 5, 5), wanted(0:8, 5, 5)
        complex(c_double) :: y(6, 5, 4), half(4, 5, 4)
        integer :: i, stat
        wide = noise([9, 5, 5])
        folded = 0
        do i = 0, 8
            folded(modulo(i - 1, 6) + 1, :, :) = folded(modulo(i - 1, 6) + 1, :, :) + wide(i, :, :4)
        end do
        y = direct_dft(folded, every)
        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
        call bfft_desc_set_ghosts(desc, BFFT_INPUT, 1, 1, 2, wraps=.true.)
        call bfft_desc_set_ghosts(desc, BFFT_INPUT, 3, 0_c_int64_t, 1_c_int64_t, wraps=.false.)
        call bfft_desc_set_ghosts(desc, BFFT_INPUT, 0, 1, 1, .true., stat)
        call check_refused(stat, "axis is 0; it must be from 1 to 3")
        call finish(plan, desc)
        call bfft_execute(plan, wide, half)
        call check_close(half, y(:4, :, :), "ghosts are added")
        call bfft_execute(plan, wide(1:6, :, :4), half, stat=stat)
        call check_refused(stat, "its brick is 9 x 5 x 5, ghosts included")

        call bfft_desc_create_inverse(desc, plan)
        call bfft_desc_set_flags(desc, BFFT_NORMALIZE)
        call finish(inverse, desc)
        back = 7
        wanted = 7
        wanted(:, :, :4) = folded([6, 1, 2, 3, 4, 5, 6, 1, 2], :, :)
        call bfft_execute(inverse, half, back)
        call check(maxval(abs(back - wanted)) < 1e-14_c_double, "ghosts are filled")
        call bfft_plan_destroy(plan)
        call bfft_plan_destroy(inverse)
    end subroutine ghosts

    subroutine layouts()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_brick) :: b
        complex(c_double) :: x(6, 5, 4), y(6, 5, 4)
        complex(c_double), target :: front(6, 2, 4), rear(6, 3, 4), parts(120, 2)
        integer :: i
        x = noise(n)
        y = direct_dft(noise(n), every)
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F64, n)
        call bfft_desc_set_devices(desc, [bfft_device(), bfft_device()])
        call bfft_desc_set_layout(desc, BFFT_INPUT, BFFT_LAYOUT_SLABS)
        call bfft_desc_set_whole_axis(desc, BFFT_INPUT, 3, .true.)
        call bfft_desc_set_layout(desc, BFFT_OUTPUT, BFFT_LAYOUT_FASTEST_C_ORDER)
        call finish(plan, desc)
        call bfft_plan_get_brick(plan, BFFT_INPUT, 2, b)
        call check(all(b%lower == [1, 3, 1]) .and. all(b%upper == n), "a whole axis is not split")
        front = x(:, :2, :)
        rear = x(:, 3:, :)
        call bfft_execute_bricks(plan, [c_loc(front), c_loc(rear)], &
            [c_loc(parts(1, 1)), c_loc(parts(1, 2))])
        do i = 1, 2
            call bfft_plan_get_brick(plan, BFFT_OUTPUT, i, b)
            associate (box => y(b%lower(1):b%upper(1), b%lower(2):b%upper(2), &
                b%lower(3):b%upper(3)))
                call check_close(reshape(parts(:, i), shape(box)), box, "a plain array")
            end associate
        end do
        call bfft_plan_destroy(plan)
    end subroutine layouts
end module round_trip_cases

program round_trips_test
    use round_trip_cases
    implicit none (type, external)
    call layouts()
    call components()
    call ghosts()
    call bands()
end program round_trips_test
