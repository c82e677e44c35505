find_package(Java 17 REQUIRED COMPONENTS Development)
set(HEAPREEL_JAR_FOLDER /usr/share/java CACHE PATH "Where the workloads' jars are")
add_custom_target(heapreel_workloads ALL)

# Compiles `main` against the jars (patterns, without `.jar`) and writes <name>.args, so that
# `java @<name>.args` runs it. A workload whose jars are not installed is left out.
function(heapreel_workload name main)
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(class_path ${classes})
  foreach(pattern IN LISTS ARGN)
    file(GLOB jars ${HEAPREEL_JAR_FOLDER}/${pattern}.jar)
    if(NOT jars)
      message(STATUS "Leaving out the workload ${name}: ${pattern}.jar is not installed")
      return()
    endif()
    list(GET jars -1 jar)
    string(APPEND class_path ":${jar}")
  endforeach()
  add_custom_command(
    OUTPUT ${classes}/${main}.class
    COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8 -proc:none
            -cp ${class_path} -d ${classes} ${main}.java Harness.java
    DEPENDS ${main}.java Harness.java
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Compiling the workload ${name}"
    VERBATIM)
  file(CONFIGURE OUTPUT ${name}.args CONTENT "-Djava.awt.headless=true\n-cp \"${class_path}\"\n${main}\n")
  add_custom_target(heapreel_workload_${name} DEPENDS ${classes}/${main}.class)
  add_dependencies(heapreel_workloads heapreel_workload_${name})
endfunction()

heapreel_workload(h2 H2Load h2)
heapreel_workload(xalan XalanLoad xalan2 serializer xercesImpl)
heapreel_workload(lucene LuceneLoad lucene-core-8* lucene-analyzers-common-8* lucene-queryparser-8*)
heapreel_workload(fop FopLoad fop xmlgraphics-commons commons-io commons-logging batik-all xml-apis-ext fontbox2)
heapreel_workload(ecj EcjLoad eclipse-jdt-core)
heapreel_workload(sunflow SunflowLoad sunflow janino)
heapreel_workload(bigheap BigHeap)
heapreel_workload(service Service)
