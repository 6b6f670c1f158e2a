# Chooses the Rust target whose code runs, and links, where the C compiler's does.

# Sets `result` to whether the preprocessor finds `condition` true. It is asked with CMAKE_C_FLAGS and
# with what `add_compile_options` has added so far; it cannot see the options of one target.
function(askless_compiler_says condition result)
    get_directory_property(options COMPILE_OPTIONS)
    # Of the generator expressions, only those that choose by language can be evaluated here.
    set(for_c "\\$<\\$<COMPILE_LANGUAGE:([A-Z]+,)*C(,[A-Z]+)*>:([^$<>]*)>")
    string(REGEX REPLACE "${for_c}" "\\3" options "${options}")
    string(GENEX_STRIP "${options}" options)
    list(TRANSFORM options REPLACE "^SHELL:" "")
    set(source "${CMAKE_CURRENT_BINARY_DIR}/condition.c")
    file(WRITE "${source}" "#if !(${condition})\n#error\n#endif\ntypedef int not_empty;\n")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(holds "${CMAKE_CURRENT_BINARY_DIR}/condition" "${source}" COMPILE_DEFINITIONS ${options})
    set(${result} ${holds} PARENT_SCOPE)
    unset(holds CACHE)
endfunction()

function(askless_rust_target result)
    if(ASKLESS_RUST_TARGET)
        set(${result} "${ASKLESS_RUST_TARGET}" PARENT_SCOPE)
        return()
    endif()

    set(cortex_m "defined __ARM_ARCH_PROFILE && __ARM_ARCH_PROFILE == 'M' && defined __ARMEL__")
    # Every Cortex-M runs the M0's instructions, so that target serves all that pass floats in
    # integer registers.
    set(thumbv6m-none-eabi "${cortex_m} && !defined __ARM_PCS_VFP")
    set(thumbv7em-none-eabihf "${cortex_m} && defined __ARM_PCS_VFP && defined __ARM_FEATURE_DSP && defined __ARM_FP")
    set(riscv32imac-unknown-none-elf "defined __riscv_float_abi_soft && __riscv_xlen == 32 && !defined __riscv_32e \
        && defined __riscv_mul && defined __riscv_atomic && defined __riscv_compressed")
    foreach(target thumbv6m-none-eabi thumbv7em-none-eabihf riscv32imac-unknown-none-elf)
        askless_compiler_says("${${target}}" fits)
        if(fits)
            set(${result} ${target} PARENT_SCOPE)
            return()
        endif()
    endforeach()

    if(CMAKE_CROSSCOMPILING)
        message(FATAL_ERROR "askless knows no Rust target for this compiler and the flags "
            "'${CMAKE_C_FLAGS}'. Put the processor's flags, such as -mcpu, in CMAKE_C_FLAGS, or set "
            "ASKLESS_RUST_TARGET.")
    endif()
    set(${result} host-tuple PARENT_SCOPE)
endfunction()
