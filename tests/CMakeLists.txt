set(CMAKE_AUTOMOC ON)
# Tests spend their time in the library, so optimising them would only slow the build.
add_compile_options(-O0)

add_library(fuelscope-test-support STATIC)
fuelscope_add_sources(fuelscope-test-support support)
target_include_directories(fuelscope-test-support PUBLIC . "${PROJECT_SOURCE_DIR}/app")
target_compile_definitions(fuelscope-test-support PUBLIC QTEST_THROW_ON_FAIL QTEST_THROW_ON_SKIP)
target_link_libraries(fuelscope-test-support PUBLIC fuelscope-core Qt6::Test)
add_dependencies(fuelscope-test-support fuelscope-cli)

# Each ...Test.cpp of the folders is a suite, and a test of CTest's.
function(fuelscope_add_suites target)
    foreach(folder IN LISTS ARGN)
        fuelscope_add_sources(${target} ${folder})
        file(GLOB suites CONFIGURE_DEPENDS "${folder}/*Test.cpp")
        foreach(suite IN LISTS suites)
            cmake_path(GET suite STEM name)
            add_test(NAME ${name} COMMAND ${target} ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
            set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
        endforeach()
    endforeach()
    target_link_libraries(${target} PRIVATE fuelscope-test-support)
endfunction()

add_executable(fuelscope-tests main.cpp)
fuelscope_add_suites(fuelscope-tests core cli gpu)

add_executable(fuelscope-window-tests)
fuelscope_add_suites(fuelscope-window-tests window)
target_link_libraries(fuelscope-window-tests PRIVATE fuelscope-gui)

foreach(tool IN ITEMS bench screenshots)
    add_executable(fuelscope-${tool})
    fuelscope_add_sources(fuelscope-${tool} ${tool})
    target_link_libraries(fuelscope-${tool} PRIVATE fuelscope-test-support fuelscope-gui)
endforeach()
