# The static library askless::askless. A firmware project takes it in two lines:
#
#     add_subdirectory(askless/bindings/c askless)
#     target_link_libraries(firmware PRIVATE askless::askless)

cmake_minimum_required(VERSION 3.18)
project(askless LANGUAGES C)

# Making a cache entry would hide a variable that the firmware project has `set`.
function(askless_setting name default type meaning)
    if(NOT DEFINED ${name} OR DEFINED CACHE{${name}})
        set(${name} "${default}" CACHE ${type} "${meaning}")
    endif()
endfunction()
askless_setting(ASKLESS_RUST_TARGET "" STRING "The Rust target; if empty, the C compiler's flags say which")
askless_setting(ASKLESS_OPT_LEVEL "" STRING "z, s, 2 or 3; if empty, z for a microcontroller and 3 for the host")
askless_setting(ASKLESS_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" PATH "Where cargo builds")

find_program(ASKLESS_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT ASKLESS_CARGO)
    message(FATAL_ERROR "askless is built by cargo, which was not found. Install Rust: https://rustup.rs")
endif()

include(cmake/RustTarget.cmake)
askless_rust_target(target)
set(level "${ASKLESS_OPT_LEVEL}")
if(level STREQUAL "" AND target MATCHES "-none-")
    set(level z)
elseif(level STREQUAL "")
    set(level 3)
endif()
message(STATUS "askless: Rust target ${target}, optimisation ${level}")

# The library is the one object that rustc makes of all the Rust, and not cargo's archive. That also
# holds Rust's own memcpy and soft-float routines, which would compete with the C library's.
set(built "${ASKLESS_CARGO_DIR}/askless-${target}-${level}${CMAKE_C_OUTPUT_EXTENSION}")
set(object "${CMAKE_CURRENT_BINARY_DIR}/askless${CMAKE_C_OUTPUT_EXTENSION}")
set(prepare "${CMAKE_COMMAND}" -E copy)
if(target MATCHES "-none-")
    # GNU ld warns if only some objects have this note, and newlib's do not.
    set(prepare "${CMAKE_OBJCOPY}" --remove-section=.note.GNU-stack)
endif()
add_custom_target(askless_cargo
    COMMAND "${CMAKE_COMMAND}" -E env "CARGO_PROFILE_RELEASE_OPT_LEVEL=${level}"
        "${ASKLESS_CARGO}" rustc --quiet --locked --release --target "${target}"
        --target-dir "${ASKLESS_CARGO_DIR}" -- "--emit=obj=${built}"
    COMMAND ${prepare} "${built}" "${object}.new"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${object}.new" "${object}"
    BYPRODUCTS "${object}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)

add_library(askless STATIC "${object}")
add_library(askless::askless ALIAS askless)
add_dependencies(askless askless_cargo)
set_target_properties(askless PROPERTIES LINKER_LANGUAGE C PUBLIC_HEADER include/askless.h)
target_include_directories(askless INTERFACE include)
# Without this, a firmware would hold every method, and not only what its profile lists.
if(target MATCHES "-none-")
    target_link_options(askless INTERFACE LINKER:--gc-sections)
endif()

# For other build systems: `cmake --install` gives the library and the header.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    install(TARGETS askless ARCHIVE DESTINATION lib PUBLIC_HEADER DESTINATION include)
endif()
