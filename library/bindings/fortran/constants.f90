! The constants of brickfft.h.
module brickfft_constants
    implicit none (type, external)
    public

    integer, parameter :: BFFT_MAX_DIMS = 8, BFFT_ALL_BRICKS = -1

    enum, bind(c)
        enumerator :: BFFT_OK = 0, BFFT_ERR_ARGUMENT, BFFT_ERR_LAYOUT, BFFT_ERR_UNSUPPORTED
        enumerator :: BFFT_ERR_MEMORY, BFFT_ERR_DEVICE, BFFT_ERR_COMPILE, BFFT_ERR_COMM
        enumerator :: BFFT_ERR_IO
    end enum

    enum, bind(c)
        enumerator :: BFFT_C2C_FORWARD, BFFT_C2C_BACKWARD, BFFT_R2C, BFFT_C2R, BFFT_R2R
    end enum

    enum, bind(c)
        enumerator :: BFFT_F32, BFFT_F64
    end enum

    enum, bind(c)
        enumerator :: BFFT_INPUT, BFFT_OUTPUT, BFFT_MULTIPLIER
    end enum

    enum, bind(c)
        enumerator :: BFFT_AXIS_DFT = 16, BFFT_AXIS_BATCH, BFFT_AXIS_DCT1, BFFT_AXIS_DCT2
        enumerator :: BFFT_AXIS_DCT3, BFFT_AXIS_DCT4, BFFT_AXIS_DST1, BFFT_AXIS_DST2
        enumerator :: BFFT_AXIS_DST3, BFFT_AXIS_DST4, BFFT_AXIS_COUPLED
    end enum

    enum, bind(c)
        enumerator :: BFFT_CPU, BFFT_CUDA, BFFT_HIP
    end enum

    enum, bind(c)
        enumerator :: BFFT_LAYOUT_SAME, BFFT_LAYOUT_SLABS, BFFT_LAYOUT_PENCILS, BFFT_LAYOUT_BLOCKS
        enumerator :: BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_REPLICATED, BFFT_LAYOUT_FASTEST_C_ORDER
    end enum

    enum, bind(c)
        enumerator :: BFFT_IN_PLACE = 1, BFFT_DESTROY_INPUT = 2, BFFT_NORMALIZE = 4
        enumerator :: BFFT_LOAD_CALLBACKS = 8, BFFT_STORE_CALLBACKS = 16, BFFT_USER_WORK = 32
    end enum

    enum, bind(c)
        enumerator :: BFFT_FORMAT_NATIVE = 32, BFFT_FORMAT_F32, BFFT_FORMAT_F16, BFFT_FORMAT_BF16
    end enum

    enum, bind(c)
        enumerator :: BFFT_MULTIPLIER_NONE, BFFT_MULTIPLIER_REAL = 48, BFFT_MULTIPLIER_COMPLEX
    end enum
end module brickfft_constants
