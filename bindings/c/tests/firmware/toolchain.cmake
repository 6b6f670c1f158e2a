# A toolchain file as a firmware project has one. TOOLS is the compiler's prefix, and CPU_FLAGS name
# the processor.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR "${TOOLS}")
set(CMAKE_C_COMPILER "${TOOLS}-gcc")
set(CMAKE_C_FLAGS_INIT "${CPU_FLAGS} -ffunction-sections -fdata-sections")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TOOLS CPU_FLAGS)
