# The Python package. `pip install` turns it on, and so does `./dev` if there is a Python environment.
option(HEAPREEL_PYTHON "Build the Python package, for the interpreter in Python_EXECUTABLE" OFF)
if(NOT HEAPREEL_PYTHON)
  return()
endif()

find_package(Python 3.11 REQUIRED GLOBAL COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED HINTS ${Python_SITELIB})

# Options are read as the command line reads them. The rest of that folder needs the agent and the report.
add_library(heapreel_python_options OBJECT ../cli/arguments.cpp ../cli/console.cpp ../cli/parameters.cpp)
target_link_libraries(heapreel_python_options PUBLIC heapreel_query)
set_target_properties(heapreel_python_options PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
pybind11_add_module(heapreel_python NO_EXTRAS ${sources})
target_link_libraries(heapreel_python PRIVATE heapreel_python_options heapreel_query)
# Clang 14 has GCC's atomics, but Python's headers fail to detect them.
target_compile_definitions(heapreel_python PRIVATE HEAPREEL_VERSION="${PROJECT_VERSION}" _Py_USE_GCC_BUILTIN_ATOMICS=1)

# With links to the Python sources beside the module, build/python can go on PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/heapreel)
set_target_properties(heapreel_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package}/fleet)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/heapreel heapreel/*.py)
foreach(script IN LISTS scripts)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/heapreel/${script} ${package}/${script} SYMBOLIC)
endforeach()

install(TARGETS heapreel_python DESTINATION heapreel COMPONENT python EXCLUDE_FROM_ALL)
