# A firmware project, which tests/e2e/boards/c builds for each processor and runs under QEMU.
# PROFILES is a folder with a subfolder for each case, which holds that case's tested.h.

cmake_minimum_required(VERSION 3.18)
project(firmware LANGUAGES C)

add_compile_options(-std=c99 -Os -Wall -Wextra -Wpedantic -Wconversion -Werror)
add_link_options(LINKER:--fatal-warnings)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL arm-none-eabi)
    add_link_options(-nostartfiles --specs=nano.specs --specs=rdimon.specs "-T${CMAKE_CURRENT_SOURCE_DIR}/board.ld")
    set(startup startup.c)
elseif(CMAKE_CROSSCOMPILING)
    # This compiler has libgcc but no C library, so its programs are only linked.
    add_compile_options(-ffreestanding)
    add_link_options(-nostdlib LINKER:--entry=main,--defsym=memcpy=main,--defsym=memset=main,--no-warn-rwx-segments)
    link_libraries(gcc)
endif()

add_subdirectory(../.. askless)

function(add_program name source profile)
    add_executable(${name} EXCLUDE_FROM_ALL ${startup} ${source})
    target_link_libraries(${name} PRIVATE askless::askless)
    target_include_directories(${name} PRIVATE "${profile}")
    target_compile_definitions(${name} PRIVATE ${ARGN})
endfunction()

file(GLOB profiles CONFIGURE_DEPENDS LIST_DIRECTORIES true "${PROFILES}/*")
foreach(profile IN LISTS profiles)
    get_filename_component(case "${profile}" NAME)
    add_program(${case}-script script.c "${profile}")
    if(startup)
        target_sources(${case}-script PRIVATE meter.c)
        target_link_options(${case}-script PRIVATE LINKER:--wrap=main,--wrap=askless_push,--wrap=askless_answer)
    endif()
    add_program(${case}-none footprint.c "${profile}")
    add_program(${case}-labels footprint.c "${profile}" LABELS)
    add_program(${case}-saves footprint.c "${profile}" LABELS SAVES)
endforeach()
