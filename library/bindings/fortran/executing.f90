! Executing a plan, on addresses or on arrays that are first checked against it.
module brickfft_executing
    use, intrinsic :: iso_c_binding, only: c_double, c_float, c_null_ptr, c_ptr
    use brickfft_arrays
    use brickfft_c
    use brickfft_constants
    use brickfft_planning, only: bfft_plan
    use brickfft_settings, only: bfft_exec
    use brickfft_status
    implicit none (type, external)
    private
    public :: bfft_execute, bfft_execute_bricks, bfft_plan_wait

    ! There is a procedure for each pair of types, named by BLAS's letters. One with untyped
    ! arguments would mistake a c_ptr for an array.
    interface bfft_execute
        module procedure execute_addresses
        module procedure execute_ss, execute_sc, execute_cs, execute_cc
        module procedure execute_dd, execute_dz, execute_zd, execute_zz
    end interface bfft_execute

contains

    pure type(c_ptr) function handle_of(exec)
        type(bfft_exec), intent(in), optional :: exec
        handle_of = c_null_ptr
        if (present(exec)) handle_of = exec%handle
    end function handle_of

    subroutine execute_addresses(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        type(c_ptr), intent(in) :: in, out
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(c_execute(plan%handle, in, out, handle_of(exec)), stat)
    end subroutine execute_addresses

    subroutine bfft_execute_bricks(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        type(c_ptr), intent(in) :: in(:), out(:)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(c_execute_bricks(plan%handle, size(in), in, size(out), out, handle_of(exec)), &
            stat)
    end subroutine bfft_execute_bricks

    subroutine bfft_plan_wait(plan, stat)
        type(bfft_plan), intent(in) :: plan
        integer, intent(out), optional :: stat
        call report(c_plan_wait(plan%handle), stat)
    end subroutine bfft_plan_wait

    integer function execute_arrays(plan, in, out, exec) result(status)
        type(bfft_plan), intent(in) :: plan
        type(array_facts), intent(in) :: in, out
        type(bfft_exec), intent(in), optional :: exec
        status = check_array(plan, BFFT_INPUT, "the input", in)
        if (status == BFFT_OK) status = check_array(plan, BFFT_OUTPUT, "the output", out)
        if (status == BFFT_OK) then
            status = c_execute(plan%handle, in%address, out%address, handle_of(exec))
        else
            status = c_internal_refuse_execution(plan%handle, status)
        end if
    end function execute_arrays

    subroutine execute_ss(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        real(c_float), target :: in(..), out(..)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(execute_arrays(plan, inspect(in), inspect(out), exec), stat)
    end subroutine execute_ss

    subroutine execute_sc(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        real(c_float), target :: in(..)
        complex(c_float), target :: out(..)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(execute_arrays(plan, inspect(in), inspect(out), exec), stat)
    end subroutine execute_sc

    subroutine execute_cs(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        complex(c_float), target :: in(..)
        real(c_float), target :: out(..)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(execute_arrays(plan, inspect(in), inspect(out), exec), stat)
    end subroutine execute_cs

    subroutine execute_cc(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        complex(c_float), target :: in(..), out(..)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(execute_arrays(plan, inspect(in), inspect(out), exec), stat)
    end subroutine execute_cc

    subroutine execute_dd(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        real(c_double), target :: in(..), out(..)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(execute_arrays(plan, inspect(in), inspect(out), exec), stat)
    end subroutine execute_dd

    subroutine execute_dz(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        real(c_double), target :: in(..)
        complex(c_double), target :: out(..)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(execute_arrays(plan, inspect(in), inspect(out), exec), stat)
    end subroutine execute_dz

    subroutine execute_zd(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        complex(c_double), target :: in(..)
        real(c_double), target :: out(..)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(execute_arrays(plan, inspect(in), inspect(out), exec), stat)
    end subroutine execute_zd

    subroutine execute_zz(plan, in, out, exec, stat)
        type(bfft_plan), intent(in) :: plan
        complex(c_double), target :: in(..), out(..)
        type(bfft_exec), intent(in), optional :: exec
        integer, intent(out), optional :: stat
        call report(execute_arrays(plan, inspect(in), inspect(out), exec), stat)
    end subroutine execute_zz
end module brickfft_executing
