# A project that is only configured, to see which Rust target it gets. Macros stand for a Cortex-M's flags.

cmake_minimum_required(VERSION 3.18)
project(choices LANGUAGES C)

if(CASE STREQUAL variables)
    set(ASKLESS_RUST_TARGET thumbv8m.main-none-eabihf)
    set(ASKLESS_OPT_LEVEL s)
elseif(CASE STREQUAL by_language)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-D__ARM_ARCH_PROFILE=77;-D__ARMEL__>")
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-D__ARM_PCS_VFP>")
endif()

add_subdirectory(../.. askless)
