# Runs at install time. Installs the public headers and what they include, directly or not, and no others.
cmake_policy(VERSION 3.25)

# Adds what `file` includes to `headers`, and so on.
function(add_includes_of file)
  file(STRINGS ${file} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
  foreach(header IN LISTS includes)
    if(NOT header IN_LIST headers)
      list(APPEND headers ${header})
      add_includes_of(${source_folder}/${header})
    endif()
  endforeach()
  return(PROPAGATE headers)
endfunction()

file(STRINGS ${source_folder}/analysis/api/released_headers.txt headers)
list(TRANSFORM headers PREPEND ${source_folder}/ OUTPUT_VARIABLE released)
file(GLOB facades ${source_folder}/analysis/api/heapreel/*.h)
foreach(file IN LISTS released facades)
  add_includes_of(${file})
endforeach()

foreach(header IN LISTS headers)
  get_filename_component(folder ${header} DIRECTORY)
  file(INSTALL ${source_folder}/${header} DESTINATION ${CMAKE_INSTALL_PREFIX}/include/heapreel/${folder})
endforeach()
