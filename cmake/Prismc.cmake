# prismc_add_shader(<target> SOURCE <file> OUTPUT <file>
#                   [PROFILE <profile>] [ENTRY <name>] [FORMAT <format>]
#                   [DEFINES <name[=value]>...] [INCLUDE_DIRECTORIES <folder>...] [FLAGS <flag>...])
#
# Compiles a shader when <target> is built, and again when the shader or a file that it includes changes.
# Call it in the folder that defines <target>. A relative OUTPUT lies in the build folder, and other relative
# paths in the source folder. PRISMC_EXECUTABLE names the compiler, which is otherwise sought on PATH.

cmake_minimum_required(VERSION 3.21)
include_guard(GLOBAL)

find_program(PRISMC_EXECUTABLE prismc REQUIRED)

function(prismc_add_shader target)
    cmake_parse_arguments(PARSE_ARGV 1 shader
        "" "SOURCE;OUTPUT;PROFILE;ENTRY;FORMAT" "DEFINES;INCLUDE_DIRECTORIES;FLAGS")
    if(NOT DEFINED shader_SOURCE OR NOT DEFINED shader_OUTPUT)
        message(FATAL_ERROR "prismc_add_shader needs a SOURCE and an OUTPUT")
    elseif(DEFINED shader_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "prismc_add_shader doesn't know: ${shader_UNPARSED_ARGUMENTS}")
    endif()
    cmake_path(ABSOLUTE_PATH shader_SOURCE NORMALIZE)
    cmake_path(ABSOLUTE_PATH shader_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    cmake_path(GET shader_OUTPUT PARENT_PATH output_folder)

    set(flags ${shader_FLAGS})
    if(DEFINED shader_PROFILE)
        list(APPEND flags -T "${shader_PROFILE}")
    endif()
    if(DEFINED shader_ENTRY)
        list(APPEND flags -E "${shader_ENTRY}")
    endif()
    if(DEFINED shader_FORMAT)
        list(APPEND flags --to "${shader_FORMAT}")
    endif()
    foreach(define IN LISTS shader_DEFINES)
        list(APPEND flags -D "${define}")
    endforeach()
    foreach(folder IN LISTS shader_INCLUDE_DIRECTORIES)
        cmake_path(ABSOLUTE_PATH folder NORMALIZE)
        list(APPEND flags -I "${folder}")
    endforeach()

    add_custom_command(
        OUTPUT "${shader_OUTPUT}"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${output_folder}"
        COMMAND "${PRISMC_EXECUTABLE}" compile "${shader_SOURCE}" ${flags}
            -o "${shader_OUTPUT}" --depfile "${shader_OUTPUT}.d"
        DEPENDS "${shader_SOURCE}" "${PRISMC_EXECUTABLE}"
        DEPFILE "${shader_OUTPUT}.d"
        COMMENT "Compiling shader ${shader_OUTPUT}"
        VERBATIM)
    target_sources(${target} PRIVATE "${shader_OUTPUT}")
endfunction()
