! The module in one process.
module local_cases
    use, intrinsic :: iso_c_binding, only: c_double, c_f_pointer, c_float, c_int64_t, c_int8_t, &
        c_intptr_t, c_loc, c_null_ptr, c_ptr
    use brickfft
    use checks
    implicit none (type, external)
    private
    public :: transforms, halos, sections, callbacks, solvers, inspection, misuse, gpu_callbacks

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

    subroutine transforms()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan, inverse
        real(c_double) :: x(6, 5, 4), back(6, 5, 4), padded(8, 5, 4)
        complex(c_double) :: y(6, 5, 4), half(4, 5, 4), other_half(6, 3, 4)
        complex(c_float) :: single(6, 5, 4)
        x = noise(n)
        y = direct_dft(x, every)
        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
        call finish(plan, desc)
        call bfft_execute(plan, x, half)
        call check_close(half, y(:4, :, :), "the first axis is halved")
        call bfft_desc_create_inverse(desc, plan)
        call bfft_desc_set_flags(desc, BFFT_NORMALIZE)
        call finish(inverse, desc)
        call bfft_execute(inverse, half, back)
        call check(maxval(abs(back - x)) < 1e-14_c_double, "the inverse")

        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, int(n, c_int64_t))
        call bfft_desc_set_flags(desc, BFFT_IN_PLACE)
        call finish(plan, desc)
        padded(:6, :, :) = x
        call bfft_execute(plan, padded, padded)
        call check_close(cmplx(padded(1::2, :, :), padded(2::2, :, :), c_double), half, "in place")

        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
        call bfft_desc_set_axis(desc, 3, BFFT_AXIS_BATCH)
        call bfft_desc_set_halved_axis(desc, 2)
        call bfft_desc_set_scale(desc, 2.0_c_double)
        call finish(plan, desc)
        call bfft_execute(plan, x, other_half)
        y = 2*direct_dft(x, [.true., .true., .false.])
        call check_close(other_half, y(:, :3, :), "axes count from 1")

        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F32, n)
        call finish(plan, desc)
        call bfft_execute(plan, cmplx(x, kind=c_float), single)
        call check_close(cmplx(single, kind=c_double), direct_dft(x, every), "f32", 1e-6_c_double)
        call bfft_plan_destroy(plan)
        call bfft_plan_destroy(inverse)
        call bfft_plan_destroy(inverse)
    end subroutine transforms

    subroutine halos()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_brick) :: brick
        complex(c_double), target :: u(0:8, -1:5, 4), v(6, 5, 4)
        integer(c_int64_t) :: first, count
        integer :: stat
        brick = bfft_brick([1, 1, 1], n)
        call bfft_brick_set_halo(brick, [1, 2, 0], [2, 0, 0], first, count)
        call check(all(brick%stride == [1, 9, 63]) .and. first == 20 .and. count == 252, "halos")
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F64, n)
        call bfft_desc_add_brick(desc, BFFT_INPUT, brick)
        call finish(plan, desc)
        u = 1e9_c_double
        u(1:6, 1:5, :) = noise(n)
        call bfft_execute(plan, u(1, 1, 1), v)
        call check_close(v, direct_dft(noise(n), every), "an array with halos")
        call bfft_execute(plan, u, v, stat=stat)
        call check_refused(stat, "is 9 x 7 x 4, and its brick is 6 x 5 x 4")
        v = 0
        call bfft_execute(plan, u(1:6, 1:5, :), v)
        call check_close(v, direct_dft(noise(n), every), "a section")
        call bfft_execute(plan, u(1:6, 1:4, :), v, stat=stat)
        call check_refused(stat, "section of 6 x 4 x 4 with the strides 1 x 9 x 63, and its brick")
        call bfft_execute(plan, u(1:6, 1:5, 4:1:-1), v, stat=stat)
        call check_refused(stat, "with the strides 1 x 9 x -63")
        call bfft_execute(plan, u(1, 1, 1), u(1:6, 1:5, :), stat=stat)
        call check_refused(stat, "its brick is 6 x 5 x 4 with the strides 1 x 6 x 30")
        call bfft_plan_destroy(plan)
    end subroutine halos

    subroutine sections()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        real(c_double) :: vector(3, 6, 5, 4), padded(8, 5, 4)
        complex(c_double) :: half(4, 5, 4), y(6, 5, 4)
        complex(c_float) :: single(0:7, 5, 4)
        integer :: stat
        y = direct_dft(noise(n), every)
        vector = 1e9_c_double
        vector(2, :, :, :) = noise(n)
        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
        call bfft_desc_add_brick(desc, BFFT_INPUT, bfft_brick([1, 1, 1], n, [3, 18, 90]))
        call bfft_desc_add_brick(desc, BFFT_OUTPUT, bfft_brick([1, 1, 1], [4, 5, 4], [1, 4, -20]))
        call finish(plan, desc)
        call bfft_execute(plan, vector(2, :, :, :), half(:, :, 4:1:-1))
        call check_close(half(:, :, 4:1:-1), y(:4, :, :), "a component, to a reversed section")
        half = 0
        call bfft_execute(plan, vector(2:2, :, :, :), half(:, :, 4:1:-1))
        call check_close(half(:, :, 4:1:-1), y(:4, :, :), "an axis with one entry")

        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
        call bfft_desc_set_flags(desc, BFFT_IN_PLACE)
        call finish(plan, desc)
        padded(:6, :, :) = noise(n)
        call bfft_execute(plan, padded(:6, :, :), padded(:6, :, :))
        call check_close(cmplx(padded(1::2, :, :), padded(2::2, :, :), c_double), y(:4, :, :), &
            "a section in place")

        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F32, n)
        call bfft_desc_set_flags(desc, BFFT_IN_PLACE)
        call bfft_desc_add_brick(desc, BFFT_INPUT, bfft_brick([1, 1, 1], n, [1, 8, 40]))
        call finish(plan, desc)
        single = 7
        single(1:6, :, :) = cmplx(noise(n), kind=c_float)
        call bfft_execute(plan, single(1:6, :, :), single(1:6, :, :))
        call check_close(cmplx(single(1:6, :, :), kind=c_double), y, "f32", 1e-6_c_double)
        call check(maxval(abs(single(::7, :, :) - 7)) <= 0, "halos stay")
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F32, n)
        call bfft_desc_set_flags(desc, BFFT_IN_PLACE)
        call bfft_desc_add_brick(desc, BFFT_INPUT, bfft_brick([1, 1, 1], n, [1, 8, 40]))
        call bfft_desc_add_brick(desc, BFFT_OUTPUT, bfft_brick([1, 1, 1], n, [1, 8, 80]))
        call finish(plan, desc)
        call bfft_execute(plan, single(1:6, :, :), single(1:6, :, :), stat=stat)
        call check_refused(stat, "has 1280 bytes, and needs")
        call bfft_plan_destroy(plan)
    end subroutine sections

    ! It reads a whole field by global indices.
    recursive subroutine load_by_index(span, values, user)
        type(bfft_span), intent(in) :: span
        type(c_ptr), intent(in) :: values, user
        real(c_double), pointer :: field(:, :, :)
        complex(c_double), pointer :: line(:)
        integer(c_int64_t) :: at(3), i
        call c_f_pointer(user, field, n)
        call c_f_pointer(values, line, [span%count])
        at = span%index(:3)
        do i = 1, span%count
            line(i) = field(at(1), at(2), at(3))
            at(span%axis) = at(span%axis) + 1
        end do
    end subroutine load_by_index

    recursive subroutine store_scaled(span, values, user)
        type(bfft_span), intent(in) :: span
        type(c_ptr), intent(in) :: values, user
        real(c_double), pointer :: factor
        complex(c_double), pointer :: line(:), buffer(:)
        integer(c_int64_t) :: last
        last = span%first + (span%count - 1)*span%stride
        call c_f_pointer(user, factor)
        call c_f_pointer(values, line, [span%count])
        call c_f_pointer(span%buffer, buffer, [last])
        buffer(span%first:last:max(span%stride, 1_c_int64_t)) = factor*line
    end subroutine store_scaled

    subroutine callbacks()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_exec) :: exec
        type(bfft_brick) :: brick
        real(c_double), target :: x(6, 5, 4), factors(2)
        complex(c_double), target :: left(3, 5, 4), right(3, 5, 4), y(6, 5, 4)
        integer :: stat
        x = noise(n)
        y = direct_dft(x, every)
        factors = [2, 3]
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F64, n)
        call bfft_desc_set_flags(desc, ior(BFFT_LOAD_CALLBACKS, BFFT_STORE_CALLBACKS))
        call bfft_desc_set_devices(desc, [bfft_device(), bfft_device(BFFT_CPU, 0)])
        call bfft_desc_add_brick(desc, BFFT_INPUT, bfft_brick([1, 1, 1], [1, 1, 1]))
        call bfft_desc_clear_bricks(desc, BFFT_INPUT)
        call bfft_desc_set_layout(desc, BFFT_INPUT, BFFT_LAYOUT_SLABS)
        call bfft_desc_set_grid(desc, BFFT_OUTPUT, [2, 1, 1])
        call finish(plan, desc)
        call bfft_plan_get_brick(plan, BFFT_INPUT, 2, brick)
        call check(all(brick%lower == [1, 1, 3]) .and. all(brick%upper == n), "slabs")
        call bfft_exec_create(exec, plan)
        call bfft_exec_set_load(exec, BFFT_ALL_BRICKS, load_by_index, c_loc(x))
        call bfft_exec_set_store(exec, BFFT_ALL_BRICKS, store_scaled, c_loc(factors(1)))
        call bfft_exec_set_store(exec, 2, store_scaled, c_loc(factors(2)))
        call bfft_exec_set_store(exec, 0, store_scaled, stat=stat)
        call check_refused(stat, "brick is 0; it must be from 1 to 2")
        call bfft_execute_bricks(plan, [c_null_ptr, c_null_ptr], [c_loc(left), c_loc(right)], exec)
        call check_close(left, 2*y(:3, :, :), "the callback of all bricks")
        call check_close(right, 3*y(4:, :, :), "the callback of brick 2")
        call bfft_exec_set_store(exec, 1)
        call bfft_execute_bricks(plan, [c_null_ptr, c_null_ptr], [c_loc(left), c_loc(right)], exec)
        call check_close(left, y(:3, :, :), "a removed callback")
        call bfft_plan_destroy(plan)
        call bfft_exec_destroy(exec)
    end subroutine callbacks

    subroutine solvers()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_exec) :: exec
        real(c_double), target :: x(6, 5, 4), small(3, 5, 4), doubled(6, 5, 4)
        real(c_double), allocatable, target :: factors(:)
        real(c_float), target :: re(4, 5, 4), im(4, 5, 4)
        integer(c_int8_t), allocatable, target :: work(:)
        complex(c_double) :: y(6, 5, 4)
        integer(c_int64_t) :: bytes, skip
        x = noise(n)
        x(4:, :, :) = 0
        small = x(:3, :, :)
        y = direct_dft(x, every)
        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
        call bfft_desc_set_extent(desc, BFFT_INPUT, 1, 3)
        call bfft_desc_set_format(desc, BFFT_OUTPUT, BFFT_FORMAT_F32)
        call bfft_desc_set_planar(desc, BFFT_OUTPUT, .true.)
        call bfft_desc_set_exchange_format(desc, BFFT_FORMAT_F32)
        call bfft_desc_set_flags(desc, BFFT_USER_WORK)
        call finish(plan, desc)
        call bfft_plan_get_total_bytes(plan, bfft_device(), bytes)
        call check(bytes > 0, "a plan holds some memory")
        call bfft_plan_get_work_bytes(plan, bfft_device(), bytes)
        allocate (work(bytes + 256))
        skip = modulo(-transfer(c_loc(work), 0_c_intptr_t), 256_c_intptr_t)
        call bfft_exec_create(exec, plan)
        call bfft_exec_set_work_buffer(exec, bfft_device(), c_loc(work(skip + 1)), bytes)
        call bfft_exec_set_stream(exec, bfft_device(), c_null_ptr)
        call bfft_exec_set_imaginary(exec, BFFT_OUTPUT, 1, c_loc(im))
        call bfft_execute(plan, c_loc(small), c_loc(re), exec)
        call bfft_plan_wait(plan)
        call check_close(cmplx(re, im, c_double), y(:4, :, :), "planar", 1e-7_c_double)
        call bfft_exec_destroy(exec)

        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, n)
        call bfft_desc_set_convolution(desc, BFFT_MULTIPLIER_REAL)
        call bfft_desc_set_flags(desc, BFFT_NORMALIZE)
        call finish(plan, desc)
        call bfft_plan_get_buffer_bytes(plan, BFFT_MULTIPLIER, 1, bytes)
        allocate (factors(bytes/8), source=2.0_c_double)
        call bfft_exec_create(exec, plan)
        call bfft_exec_set_multiplier(exec, 1, c_loc(factors))
        call bfft_execute(plan, x, doubled, exec)
        call check(maxval(abs(doubled - 2*x)) < 1e-14_c_double, "a convolution")
        call bfft_exec_destroy(exec)
        call bfft_plan_destroy(plan)
        call check(all(bfft_wavenumber([1, 2, 3, 4], 4) == [0, 1, -2, -1]), "wavenumbers")
        call check(bfft_next_fast_length(97) == 98, "the next fast length")
        call check(bfft_next_fast_length(huge(1)) == 0, "a fast length that does not fit")
    end subroutine solvers

    subroutine inspection()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_node_times) :: times
        complex(c_double) :: y(6, 5, 4)
        character(:), allocatable :: text
        character(20) :: padded_name
        real(c_double) :: seconds
        padded_name = "timing"
        call bfft_desc_create(desc, BFFT_C2C_BACKWARD, BFFT_F64, n)
        call bfft_desc_set_option(desc, padded_name, "trace")
        call finish(plan, desc)
        call bfft_execute(plan, cmplx(noise(n), kind=c_double), y)
        call bfft_plan_get_trace(plan, bfft_plan_trace_count(plan), times)
        call check(times%phase == bfft_plan_phase_count(plan), "the last node is in the last phase")
        call bfft_plan_get_phase(plan, times%phase, text, seconds)
        call check(index(text, "transform") > 0 .and. times%end >= times%begin, "a phase")
        call check(index(bfft_plan_describe(plan), "4 x 5 x 6") > 0, "the description")
        call check(bfft_plan_kernel_count(plan) == 0, "the CPU launches no kernels")
        call bfft_describe_system(text)
        call check(index(text, "BrickFFT "//bfft_version()//",") == 1, "the system")
        call bfft_plan_destroy(plan)
    end subroutine inspection

    subroutine misuse()
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_exec) :: exec
        complex(c_double) :: y(6, 5, 4), reversed(4, 5, 6), short(119)
        complex(c_float) :: single(6, 5, 4), wide(6, 5, 8)
        integer :: stat
        y = 0
        single = 0
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F64, [4, 0], stat)
        call check_refused(stat, "counted as in C")
        call check(bfft_status_name(stat) == "BFFT_ERR_ARGUMENT", "the status's name")
        call bfft_plan_create(plan, desc, stat)
        call check_refused(stat, "NULL")
        call bfft_execute(plan, y, reversed, stat=stat)
        call check_refused(stat, "NULL")
        call bfft_exec_set_load(exec, 1, load_by_index, stat=stat)
        call check_refused(stat, "NULL")
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F64, n)
        call bfft_desc_set_axis(desc, 0, BFFT_AXIS_BATCH, stat)
        call check_refused(stat, "axis is 0; it must be from 1 to 3")
        call bfft_desc_set_grid(desc, BFFT_INPUT, [1, 1], stat)
        call check_refused(stat, "parts has 2 entries")
        call bfft_desc_add_brick(desc, BFFT_INPUT, bfft_brick([1, 1, 1], [6, 5]), stat)
        call check_refused(stat, "upper has 2 entries")
        call bfft_desc_set_nccl_comm(desc, bfft_device(), c_null_ptr, stat)
        call check_refused(stat, "GPU")
        call bfft_desc_set_comm(desc, 0, stat)
        call check_refused(stat, "MPI")
        call finish(plan, desc)
        call bfft_execute(plan, y, reversed, stat=stat)
        call check_refused(stat, "the output is 4 x 5 x 6")
        call bfft_execute(plan, y, short, stat=stat)
        call check_refused(stat, "1904 bytes, and needs 1920")
        call bfft_execute(plan, single, wide, stat=stat)
        call check_refused(stat, "precision")

        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F64, n)
        call bfft_desc_add_brick(desc, BFFT_OUTPUT, bfft_brick([1, 1, 1], n, [1, 24, 6]))
        call bfft_desc_set_layout(desc, BFFT_INPUT, BFFT_LAYOUT_SLABS)
        call finish(plan, desc)
        call bfft_execute(plan, 2*y, y, stat=stat)
        call check_refused(stat, "with the strides 1 x 24 x 6")
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F64, n)
        call bfft_desc_add_brick(desc, BFFT_OUTPUT, bfft_brick([1, 1, 1], n, [1, 6, -30]))
        call bfft_desc_set_layout(desc, BFFT_INPUT, BFFT_LAYOUT_SLABS)
        call finish(plan, desc)
        call bfft_execute(plan, 2*y, y, stat=stat)
        call check_refused(stat, "negative stride")
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F64, n)
        call bfft_desc_set_flags(desc, BFFT_IN_PLACE)
        call finish(plan, desc)
        call bfft_execute(plan, reversed, reversed, stat=stat)
        call check_refused(stat, "the input is 4 x 5 x 6")
        call bfft_desc_create(desc, BFFT_R2C, BFFT_F32, n)
        call bfft_desc_set_flags(desc, BFFT_IN_PLACE)
        call finish(plan, desc)
        call bfft_execute(plan, single, single, stat=stat)
        call check_refused(stat, "the input is 6 x 5 x 4")
        call bfft_desc_create(desc, BFFT_R2C, BFFT_F32, n)
        call finish(plan, desc)
        call bfft_execute(plan, single, wide, stat=stat)
        call check_refused(stat, "the input is complex")
        call bfft_plan_destroy(plan)
    end subroutine misuse

    ! Compiling needs no GPU.
    subroutine gpu_callbacks()
        character(*), parameter :: rest = "(const bfft_span *s, void *v, void *u) {}"
        type(bfft_desc) :: desc
        type(bfft_plan) :: plan
        type(bfft_exec) :: exec
        type(bfft_kernel_info) :: info
        type(bfft_kernel_counts) :: counts
        integer :: stat
        call bfft_desc_create(desc, BFFT_C2C_FORWARD, BFFT_F32, [8])
        call bfft_desc_set_devices(desc, [bfft_device(BFFT_CUDA, 0)])
        call bfft_desc_set_option(desc, "compile_for", "sm_80")
        call bfft_desc_set_flags(desc, BFFT_LOAD_CALLBACKS + BFFT_STORE_CALLBACKS)
        call bfft_desc_set_convolution(desc, BFFT_MULTIPLIER_REAL)
        call finish(plan, desc)
        call bfft_plan_get_kernel(plan, 1, info)
        call check(index(info%name, "bfft_") == 1 .and. info%registers > 0, "a kernel")
        call bfft_plan_get_kernel_counts(plan, 1, counts)
        call check(counts%loaded_bytes > 0 .and. counts%bank_conflicts >= 1, "its counts")
        call bfft_exec_create(exec, plan)
        call bfft_exec_set_load_source(exec, 1, "void bfft_load"//rest)
        call bfft_exec_set_multiply_source(exec, 1, "void bfft_multiply"//rest)
        call bfft_exec_set_store_source(exec, 1, "not_a_type x;", stat=stat)
        call check_refused(stat, "not_a_type")
        call bfft_exec_set_load_source(exec, 1)
        call bfft_exec_set_load_ltoir(exec, 1, c_null_ptr, 0_c_int64_t)
        call bfft_exec_set_multiply_ltoir(exec, 1, c_null_ptr, 0_c_int64_t)
        call bfft_exec_set_store_ltoir(exec, 2, c_null_ptr, 0_c_int64_t, stat=stat)
        call check_refused(stat, "brick is 2")
        call bfft_exec_destroy(exec)
        call bfft_plan_destroy(plan)
    end subroutine gpu_callbacks
end module local_cases

program local_test
    use brickfft, only: bfft_desc, bfft_desc_create, BFFT_F64, BFFT_R2C
    use local_cases
    implicit none (type, external)
    character(20) :: mode
    type(bfft_desc) :: desc
    call get_command_argument(1, mode)
    if (mode == "gpu") then
        call gpu_callbacks()
    else if (mode == "unchecked") then
        call bfft_desc_create(desc, BFFT_R2C, BFFT_F64, [-3])
    else
        call transforms()
        call halos()
        call sections()
        call callbacks()
        call solvers()
        call inspection()
        call misuse()
    end if
end program local_test
