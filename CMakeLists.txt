cmake_minimum_required(VERSION 3.25)
project(heapreel VERSION 0.2.0 LANGUAGES C CXX)  # Cap'n Proto's package needs C.

include(CMakeDependentOption)
option(HEAPREEL_PROGRAM "Build the program and the agent, not only the library" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(HEAPREEL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL} HEAPREEL_PROGRAM OFF)
option(HEAPREEL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(HEAPREEL_UNITY "Compile a folder's sources in batches, which makes a full build faster" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# For the files whose loops should become vector code. GCC 12 crashes on -O3 with a header precompiled under -Og.
set(heapreel_vectorise $<$<NOT:$<CONFIG:Debug>>:-O3>)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${HEAPREEL_WARNINGS_AS_ERRORS})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# RPATH, unlike RUNPATH, also serves the libraries that the tarball's libraries need.
add_link_options(LINKER:--disable-new-dtags)
# GCC 12 reports -Wrestrict on correct std::string code.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

include(analysis/package/platform.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)

include(analysis/package/precompile.cmake)
heapreel_precompile(standard_headers LINK fmt::fmt HEADERS ${heapreel_standard_headers})

# Every other folder of tracing, rebuild and analysis is part of the library.
set(program_folders "^(runtime/|tests/|analysis/(cli|explorer|program|report|shell)$)")

# Makes the current folder the static library heapreel_<folder>, linked to the given targets. Other projects
# know those of the library as heapreel::<folder>.
function(heapreel_folder)
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "_${other_processor}\\.cpp$")
  add_library(heapreel_${name} STATIC ${sources})
  target_include_directories(heapreel_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(heapreel_${name} PUBLIC ${ARGN})
  target_compile_features(heapreel_${name} PUBLIC cxx_std_20)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^tests/")
    heapreel_use_precompiled(heapreel_${name} test_headers)
  else()
    heapreel_use_precompiled(heapreel_${name} standard_headers)
  endif()
  if(NOT folder MATCHES "${program_folders}")
    add_library(heapreel::${name} ALIAS heapreel_${name})
    set_target_properties(heapreel_${name} PROPERTIES EXPORT_NAME ${name})
    set_property(GLOBAL APPEND PROPERTY heapreel_library_folders ${folder})
  endif()
endfunction()

# Adds each subfolder of `layer` that is a target. Another project builds only the folders that it links.
function(heapreel_layer layer)
  file(GLOB lists CONFIGURE_DEPENDS ${layer}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${folder})
    if(NOT HEAPREEL_PROGRAM AND relative MATCHES "${program_folders}")
      continue()
    elseif(PROJECT_IS_TOP_LEVEL)
      add_subdirectory(${folder})
    else()
      add_subdirectory(${folder} EXCLUDE_FROM_ALL)
    endif()
  endforeach()
endfunction()

heapreel_layer(tracing)
heapreel_layer(runtime)

# Much of a file's compile time goes into the templates that it shares with its neighbours. The two layers above are
# left out because the agent links them, and should take only the files that it needs.
set(CMAKE_UNITY_BUILD ${HEAPREEL_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
# GCC takes the sources of a batch for headers, and would warn of their private types.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
heapreel_layer(rebuild)
heapreel_layer(analysis)

if(PROJECT_IS_TOP_LEVEL)
  include(analysis/package/library.cmake)
  if(HEAPREEL_PROGRAM)
    include(analysis/package/program.cmake)
  endif()
endif()

if(HEAPREEL_TESTS)
  enable_testing()
  heapreel_layer(datasets)
  add_subdirectory(tests)
endif()
