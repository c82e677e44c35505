find_package(tsl-robin-map REQUIRED)
heapreel_folder(heapreel_graph tsl::robin_map)

# What is known about collections and about objects that stand for text is part of the program.
foreach(name collections texts)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.txt)
  file(READ ${name}.txt rules)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"END(@rules@)END\"\n" @ONLY)
endforeach()
target_include_directories(heapreel_values PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
