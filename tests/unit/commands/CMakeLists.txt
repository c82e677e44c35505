# These run the program, but start no JVM, so the sanitizers' build and the one for ARM run them too.
heapreel_tests(heapreel_format)
add_dependencies(unit_commands_tests heapreel)

set(program $<TARGET_FILE:heapreel>)
if(CMAKE_CROSSCOMPILING)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  file(GENERATE OUTPUT heapreel CONTENT "#!/bin/sh\nexec '${emulator}' '${program}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/heapreel)
endif()
target_compile_definitions(unit_commands_tests PRIVATE HEAPREEL_PROGRAM="${program}"
                           HEAPREEL_TRACES="${PROJECT_SOURCE_DIR}/datasets/traces")
