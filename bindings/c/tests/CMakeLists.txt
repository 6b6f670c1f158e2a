# The tests that run on the host, through ctest. ../test runs them, with and without the sanitizers.
# ASKLESS is the command, which writes the profiles.

cmake_minimum_required(VERSION 3.18)
project(askless_tests LANGUAGES C CXX)
enable_testing()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wundef -Werror)
include_directories("${CMAKE_CURRENT_BINARY_DIR}")

add_subdirectory(.. askless)

set(repository "${CMAKE_CURRENT_SOURCE_DIR}/../../..")
set(watch "${repository}/host/data/watch.csv")
add_custom_command(OUTPUT walk.h COMMAND "${ASKLESS}" tune "${watch}" --c walk.h DEPENDS "${ASKLESS}" VERBATIM)
add_custom_command(OUTPUT every_part.h
    COMMAND "${ASKLESS}" tune --profile "${CMAKE_CURRENT_SOURCE_DIR}/every_part.toml" --c every_part.h
    DEPENDS "${ASKLESS}" every_part.toml VERBATIM)
add_custom_target(headers DEPENDS walk.h every_part.h)

file(READ "${repository}/README.md" readme)
string(REGEX MATCH "```c\n([^`]*)```" block "${readme}")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/readme_labeler.h" "${CMAKE_MATCH_1}")

function(add_program source)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${name} "${source}")
    add_dependencies(${name} headers)
    target_link_libraries(${name} PRIVATE askless::askless)
    add_test(NAME ${name} COMMAND ${name} ${ARGN})
endfunction()

foreach(source arguments.c auditor.c profiles.c saving.c from_cpp.cpp ../examples/own_classifier.c ../examples/power_cut.c)
    add_program(${source})
endforeach()
add_program(readme.c "${watch}")

# Each header also compiles by itself, in the oldest and in a recent standard of each language.
foreach(header "${CMAKE_CURRENT_SOURCE_DIR}/../include/askless.h" walk.h every_part.h)
    foreach(standard c99 c17 c++11 c++20)
        get_filename_component(name "${header}" NAME_WE)
        string(REGEX REPLACE "[0-9]+" "" language ${standard})
        add_test(NAME ${name}.h-${standard} COMMAND "${CMAKE_C_COMPILER}" -x ${language} -std=${standard} -fsyntax-only
            -Wall -Wextra -Wpedantic -Werror "-I${CMAKE_CURRENT_SOURCE_DIR}/../include" "${header}")
    endforeach()
endforeach()

# What a firmware project says must count from the first time that it is configured.
function(add_choice case expected)
    add_test(NAME forget-${case} COMMAND "${CMAKE_COMMAND}" -E rm -rf choice-${case})
    add_test(NAME choice-${case}
        COMMAND "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_SOURCE_DIR}/choices" -B choice-${case} -DCASE=${case})
    set_tests_properties(choice-${case} PROPERTIES DEPENDS forget-${case} PASS_REGULAR_EXPRESSION "${expected}")
endfunction()
add_choice(variables "target thumbv8m.main-none-eabihf, optimisation s")
add_choice(by_language "target thumbv6m-none-eabi, optimisation z")
