! The functions and structures of the C library, as they are.
module brickfft_c
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_funptr, c_int, c_int64_t, c_ptr, &
        c_size_t
    use brickfft_constants, only: BFFT_CPU, BFFT_MAX_DIMS
    implicit none (type, external)
    public

    type, bind(c) :: bfft_device
        integer(c_int) :: backend = BFFT_CPU, index = 0
    end type bfft_device

    type, bind(c) :: bfft_node_times
        integer(c_int) :: node = 0, phase = 0
        real(c_double) :: begin = 0, end = 0, complete = 0
    end type bfft_node_times

    type, bind(c) :: c_brick
        integer(c_int64_t), dimension(BFFT_MAX_DIMS) :: lower = 0, upper = 0, stride = 0
        type(bfft_device) :: device
    end type c_brick

    type, bind(c) :: c_list
        integer(c_int64_t) :: count = 0
        integer(c_int) :: width = 0
        type(c_ptr) :: indices
        integer(c_int64_t) :: stride(BFFT_MAX_DIMS) = 0
        type(bfft_device) :: device
    end type c_list

    type, bind(c) :: c_span
        type(c_ptr) :: buffer
        integer(c_int64_t) :: offset, stride, count
        integer(c_int) :: axis
        integer(c_int64_t) :: index(BFFT_MAX_DIMS)
    end type c_span

    type, bind(c) :: c_kernel_info
        type(c_ptr) :: name
        integer(c_int64_t) :: threads, registers, spill_bytes, shared_bytes
    end type c_kernel_info

    type, bind(c) :: bfft_kernel_counts
        integer(c_int64_t) :: blocks = 0, resident_blocks = 0, loaded_bytes = 0, stored_bytes = 0
        real(c_double) :: load_sector_use = 0, store_sector_use = 0, bank_conflicts = 0
    end type bfft_kernel_counts

    ! C fills the first three in one call, and the ghosts in another.
    type, bind(c) :: c_side_facts
        integer(c_int) :: flags = 0, real_bytes = 0, element_bytes = 0
        integer(c_int64_t) :: ghosts(BFFT_MAX_DIMS) = 0
    end type c_side_facts

    interface
        type(c_ptr) function c_last_error() bind(c, name="bfft_last_error")
            import
        end function c_last_error
        type(c_ptr) function c_status_name(status) bind(c, name="bfft_status_name")
            import
            integer(c_int), value :: status
        end function c_status_name
        type(c_ptr) function c_version() bind(c, name="bfft_version")
            import
        end function c_version
        integer(c_int) function c_describe_system(text, bytes) bind(c, name="bfft_describe_system")
            import
            character(kind=c_char), intent(inout) :: text(*)
            integer(c_int64_t), value :: bytes
        end function c_describe_system
        integer(c_int) function c_describe_mpi(text, bytes) bind(c, name="bfft_describe_mpi")
            import
            character(kind=c_char), intent(inout) :: text(*)
            integer(c_int64_t), value :: bytes
        end function c_describe_mpi
        integer(c_int) function c_desc_create(desc, kind, precision, ndim, lengths) &
            bind(c, name="bfft_desc_create")
            import
            type(c_ptr), intent(inout) :: desc
            integer(c_int), value :: kind, precision, ndim
            integer(c_int64_t), intent(in) :: lengths(*)
        end function c_desc_create
        integer(c_int) function c_desc_create_inverse(desc, plan) &
            bind(c, name="bfft_desc_create_inverse")
            import
            type(c_ptr), intent(inout) :: desc
            type(c_ptr), value :: plan
        end function c_desc_create_inverse
        subroutine c_desc_destroy(desc) bind(c, name="bfft_desc_destroy")
            import
            type(c_ptr), value :: desc
        end subroutine c_desc_destroy
        integer(c_int) function c_desc_set_axis(desc, axis, kind) &
            bind(c, name="bfft_desc_set_axis")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: axis, kind
        end function c_desc_set_axis
        integer(c_int) function c_desc_set_scale(desc, scale) bind(c, name="bfft_desc_set_scale")
            import
            type(c_ptr), value :: desc
            real(c_double), value :: scale
        end function c_desc_set_scale
        integer(c_int) function c_desc_set_flags(desc, flags) bind(c, name="bfft_desc_set_flags")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: flags
        end function c_desc_set_flags
        integer(c_int) function c_desc_set_halved_axis(desc, axis) &
            bind(c, name="bfft_desc_set_halved_axis")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: axis
        end function c_desc_set_halved_axis
        integer(c_int) function c_desc_set_extent(desc, side, axis, extent) &
            bind(c, name="bfft_desc_set_extent")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side, axis
            integer(c_int64_t), value :: extent
        end function c_desc_set_extent
        integer(c_int) function c_desc_set_format(desc, side, format) &
            bind(c, name="bfft_desc_set_format")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side, format
        end function c_desc_set_format
        integer(c_int) function c_desc_set_planar(desc, side, planar) &
            bind(c, name="bfft_desc_set_planar")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side, planar
        end function c_desc_set_planar
        integer(c_int) function c_desc_set_exchange_format(desc, format) &
            bind(c, name="bfft_desc_set_exchange_format")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: format
        end function c_desc_set_exchange_format
        integer(c_int) function c_desc_set_convolution(desc, multiplier) &
            bind(c, name="bfft_desc_set_convolution")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: multiplier
        end function c_desc_set_convolution
        integer(c_int) function c_desc_set_shared_axis(desc, axis, shared) &
            bind(c, name="bfft_desc_set_shared_axis")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: axis, shared
        end function c_desc_set_shared_axis
        integer(c_int) function c_desc_set_ghosts(desc, side, axis, before, after, wraps) &
            bind(c, name="bfft_desc_set_ghosts")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side, axis, wraps
            integer(c_int64_t), value :: before, after
        end function c_desc_set_ghosts
        integer(c_int) function c_desc_set_whole_axis(desc, side, axis, whole) &
            bind(c, name="bfft_desc_set_whole_axis")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side, axis, whole
        end function c_desc_set_whole_axis
        integer(c_int) function c_desc_add_list(desc, side, list) &
            bind(c, name="bfft_desc_add_list")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side
            type(c_list), intent(in) :: list
        end function c_desc_add_list
        integer(c_int) function c_desc_add_brick(desc, side, brick) &
            bind(c, name="bfft_desc_add_brick")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side
            type(c_brick), intent(in) :: brick
        end function c_desc_add_brick
        integer(c_int) function c_desc_clear_bricks(desc, side) &
            bind(c, name="bfft_desc_clear_bricks")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side
        end function c_desc_clear_bricks
        integer(c_int) function c_desc_set_layout(desc, side, layout) &
            bind(c, name="bfft_desc_set_layout")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side, layout
        end function c_desc_set_layout
        integer(c_int) function c_desc_set_grid(desc, side, parts) &
            bind(c, name="bfft_desc_set_grid")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: side
            integer(c_int), intent(in) :: parts(*)
        end function c_desc_set_grid
        integer(c_int) function c_desc_set_devices(desc, count, devices) &
            bind(c, name="bfft_desc_set_devices")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: count
            type(bfft_device), intent(in) :: devices(*)
        end function c_desc_set_devices
        integer(c_int) function c_desc_set_nccl_comm(desc, device, comm) &
            bind(c, name="bfft_desc_set_nccl_comm")
            import
            type(c_ptr), value :: desc, comm
            type(bfft_device), value :: device
        end function c_desc_set_nccl_comm
        integer(c_int) function c_desc_set_option(desc, name, text) &
            bind(c, name="bfft_desc_set_option")
            import
            type(c_ptr), value :: desc
            character(kind=c_char), intent(in) :: name(*), text(*)
        end function c_desc_set_option
        integer(c_int) function c_plan_create(plan, desc) bind(c, name="bfft_plan_create")
            import
            type(c_ptr), intent(inout) :: plan
            type(c_ptr), value :: desc
        end function c_plan_create
        subroutine c_plan_destroy(plan) bind(c, name="bfft_plan_destroy")
            import
            type(c_ptr), value :: plan
        end subroutine c_plan_destroy
        integer(c_int) function c_plan_brick_count(plan, side) &
            bind(c, name="bfft_plan_brick_count")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side
        end function c_plan_brick_count
        integer(c_int) function c_plan_get_brick(plan, side, index, brick) &
            bind(c, name="bfft_plan_get_brick")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side, index
            type(c_brick), intent(inout) :: brick
        end function c_plan_get_brick
        integer(c_int) function c_plan_get_buffer_bytes(plan, side, index, bytes) &
            bind(c, name="bfft_plan_get_buffer_bytes")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side, index
            integer(c_int64_t), intent(inout) :: bytes
        end function c_plan_get_buffer_bytes
        integer(c_int) function c_plan_get_work_bytes(plan, device, bytes) &
            bind(c, name="bfft_plan_get_work_bytes")
            import
            type(c_ptr), value :: plan
            type(bfft_device), value :: device
            integer(c_int64_t), intent(inout) :: bytes
        end function c_plan_get_work_bytes
        integer(c_int) function c_plan_get_total_bytes(plan, device, bytes) &
            bind(c, name="bfft_plan_get_total_bytes")
            import
            type(c_ptr), value :: plan
            type(bfft_device), value :: device
            integer(c_int64_t), intent(inout) :: bytes
        end function c_plan_get_total_bytes
        type(c_ptr) function c_plan_describe(plan) bind(c, name="bfft_plan_describe")
            import
            type(c_ptr), value :: plan
        end function c_plan_describe
        integer(c_int) function c_plan_wait(plan) bind(c, name="bfft_plan_wait")
            import
            type(c_ptr), value :: plan
        end function c_plan_wait
        integer(c_int) function c_plan_phase_count(plan) bind(c, name="bfft_plan_phase_count")
            import
            type(c_ptr), value :: plan
        end function c_plan_phase_count
        integer(c_int) function c_plan_get_phase(plan, index, name, seconds) &
            bind(c, name="bfft_plan_get_phase")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: index
            type(c_ptr), intent(inout) :: name
            real(c_double), intent(inout) :: seconds
        end function c_plan_get_phase
        integer(c_int) function c_plan_trace_count(plan) bind(c, name="bfft_plan_trace_count")
            import
            type(c_ptr), value :: plan
        end function c_plan_trace_count
        integer(c_int) function c_plan_get_trace(plan, index, times) &
            bind(c, name="bfft_plan_get_trace")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: index
            type(bfft_node_times), intent(inout) :: times
        end function c_plan_get_trace
        integer(c_int) function c_plan_kernel_count(plan) bind(c, name="bfft_plan_kernel_count")
            import
            type(c_ptr), value :: plan
        end function c_plan_kernel_count
        integer(c_int) function c_plan_get_kernel(plan, index, info) &
            bind(c, name="bfft_plan_get_kernel")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: index
            type(c_kernel_info), intent(inout) :: info
        end function c_plan_get_kernel
        integer(c_int) function c_plan_get_kernel_counts(plan, index, counts) &
            bind(c, name="bfft_plan_get_kernel_counts")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: index
            type(bfft_kernel_counts), intent(inout) :: counts
        end function c_plan_get_kernel_counts
        integer(c_int) function c_exec_create(exec, plan) bind(c, name="bfft_exec_create")
            import
            type(c_ptr), intent(inout) :: exec
            type(c_ptr), value :: plan
        end function c_exec_create
        subroutine c_exec_destroy(exec) bind(c, name="bfft_exec_destroy")
            import
            type(c_ptr), value :: exec
        end subroutine c_exec_destroy
        integer(c_int) function c_exec_set_load(exec, brick, callback, user) &
            bind(c, name="bfft_exec_set_load")
            import
            type(c_ptr), value :: exec, user
            integer(c_int), value :: brick
            type(c_funptr), value :: callback
        end function c_exec_set_load
        integer(c_int) function c_exec_set_store(exec, brick, callback, user) &
            bind(c, name="bfft_exec_set_store")
            import
            type(c_ptr), value :: exec, user
            integer(c_int), value :: brick
            type(c_funptr), value :: callback
        end function c_exec_set_store
        integer(c_int) function c_exec_set_multiply(exec, brick, callback, user) &
            bind(c, name="bfft_exec_set_multiply")
            import
            type(c_ptr), value :: exec, user
            integer(c_int), value :: brick
            type(c_funptr), value :: callback
        end function c_exec_set_multiply
        integer(c_int) function c_exec_set_load_source(exec, brick, source, user) &
            bind(c, name="bfft_exec_set_load_source")
            import
            type(c_ptr), value :: exec, source, user
            integer(c_int), value :: brick
        end function c_exec_set_load_source
        integer(c_int) function c_exec_set_store_source(exec, brick, source, user) &
            bind(c, name="bfft_exec_set_store_source")
            import
            type(c_ptr), value :: exec, source, user
            integer(c_int), value :: brick
        end function c_exec_set_store_source
        integer(c_int) function c_exec_set_multiply_source(exec, brick, source, user) &
            bind(c, name="bfft_exec_set_multiply_source")
            import
            type(c_ptr), value :: exec, source, user
            integer(c_int), value :: brick
        end function c_exec_set_multiply_source
        integer(c_int) function c_exec_set_load_ltoir(exec, brick, ltoir, bytes, user) &
            bind(c, name="bfft_exec_set_load_ltoir")
            import
            type(c_ptr), value :: exec, ltoir, user
            integer(c_int), value :: brick
            integer(c_int64_t), value :: bytes
        end function c_exec_set_load_ltoir
        integer(c_int) function c_exec_set_store_ltoir(exec, brick, ltoir, bytes, user) &
            bind(c, name="bfft_exec_set_store_ltoir")
            import
            type(c_ptr), value :: exec, ltoir, user
            integer(c_int), value :: brick
            integer(c_int64_t), value :: bytes
        end function c_exec_set_store_ltoir
        integer(c_int) function c_exec_set_multiply_ltoir(exec, brick, ltoir, bytes, user) &
            bind(c, name="bfft_exec_set_multiply_ltoir")
            import
            type(c_ptr), value :: exec, ltoir, user
            integer(c_int), value :: brick
            integer(c_int64_t), value :: bytes
        end function c_exec_set_multiply_ltoir
        integer(c_int) function c_exec_set_multiplier(exec, brick, values) &
            bind(c, name="bfft_exec_set_multiplier")
            import
            type(c_ptr), value :: exec, values
            integer(c_int), value :: brick
        end function c_exec_set_multiplier
        integer(c_int) function c_exec_set_imaginary(exec, side, brick, parts) &
            bind(c, name="bfft_exec_set_imaginary")
            import
            type(c_ptr), value :: exec, parts
            integer(c_int), value :: side, brick
        end function c_exec_set_imaginary
        integer(c_int) function c_exec_set_stream(exec, device, stream) &
            bind(c, name="bfft_exec_set_stream")
            import
            type(c_ptr), value :: exec, stream
            type(bfft_device), value :: device
        end function c_exec_set_stream
        integer(c_int) function c_exec_set_work_buffer(exec, device, buffer, bytes) &
            bind(c, name="bfft_exec_set_work_buffer")
            import
            type(c_ptr), value :: exec, buffer
            type(bfft_device), value :: device
            integer(c_int64_t), value :: bytes
        end function c_exec_set_work_buffer
        integer(c_int) function c_execute(plan, input, output, exec) bind(c, name="bfft_execute")
            import
            type(c_ptr), value :: plan, input, output, exec
        end function c_execute
        integer(c_int) function c_execute_bricks(plan, in_count, input, out_count, output, exec) &
            bind(c, name="bfft_execute_bricks")
            import
            type(c_ptr), value :: plan, exec
            integer(c_int), value :: in_count, out_count
            type(c_ptr), intent(in) :: input(*), output(*)
        end function c_execute_bricks
        integer(c_int) function c_brick_set_halo(brick, ndim, before, after, offset, count) &
            bind(c, name="bfft_brick_set_halo")
            import
            type(c_brick), intent(inout) :: brick
            integer(c_int), value :: ndim
            integer(c_int64_t), intent(in) :: before(*), after(*)
            integer(c_int64_t), intent(inout) :: offset, count
        end function c_brick_set_halo
        pure integer(c_int64_t) function c_wavenumber(index, extent) &
            bind(c, name="bfft_wavenumber")
            import
            integer(c_int64_t), value :: index, extent
        end function c_wavenumber
        pure integer(c_int64_t) function c_next_fast_length(length) &
            bind(c, name="bfft_next_fast_length")
            import
            integer(c_int64_t), value :: length
        end function c_next_fast_length
        integer(c_int) function c_internal_fail(status, message) bind(c, name="bfft_internal_fail")
            import
            integer(c_int), value :: status
            character(kind=c_char), intent(in) :: message(*)
        end function c_internal_fail
        integer(c_int) function c_internal_refuse_execution(plan, status) &
            bind(c, name="bfft_internal_refuse_execution")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: status
        end function c_internal_refuse_execution
        integer(c_int) function c_internal_desc_set_comm_handle(desc, handle) &
            bind(c, name="bfft_internal_desc_set_comm_handle")
            import
            type(c_ptr), value :: desc
            integer(c_int), value :: handle
        end function c_internal_desc_set_comm_handle
        subroutine c_internal_get_side(plan, side, facts) bind(c, name="bfft_internal_get_side")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side
            type(c_side_facts), intent(inout) :: facts
        end subroutine c_internal_get_side
        subroutine c_internal_count_ghosts(plan, side, counts) &
            bind(c, name="bfft_internal_count_ghosts")
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side
            integer(c_int64_t), intent(out) :: counts(BFFT_MAX_DIMS)
        end subroutine c_internal_count_ghosts
        integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
        end function c_strlen
    end interface
end module brickfft_c
