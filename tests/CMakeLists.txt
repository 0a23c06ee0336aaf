set(CMAKE_AUTOMOC ON)
# Tests spend their time in the library, so optimising them would only slow the build.
add_compile_options(-O0)

add_library(fuelscope-test-support STATIC)
fuelscope_add_sources(fuelscope-test-support support)
target_include_directories(fuelscope-test-support PUBLIC . "${PROJECT_SOURCE_DIR}/app")
target_compile_definitions(fuelscope-test-support PUBLIC QTEST_THROW_ON_FAIL QTEST_THROW_ON_SKIP)
target_compile_definitions(fuelscope-test-support PUBLIC FUELSCOPE_SANITIZE="${FUELSCOPE_SANITIZE}")
target_link_libraries(fuelscope-test-support PUBLIC fuelscope-core Qt6::Test)
add_dependencies(fuelscope-test-support fuelscope-cli)

# A program to be recorded, and a driver for it that needs no GPU.
add_executable(fuelscope-scripted)
fuelscope_add_sources(fuelscope-scripted program)
target_link_libraries(fuelscope-scripted PRIVATE fuelscope-core)
add_library(fuelscope-fake-driver MODULE)
fuelscope_add_sources(fuelscope-fake-driver fake)
set_target_properties(fuelscope-fake-driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 INSTALL_RPATH "$ORIGIN/..;${CMAKE_BUILD_RPATH}"
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/fake")
target_include_directories(fuelscope-fake-driver PRIVATE .)
target_link_libraries(fuelscope-fake-driver PRIVATE fuelscope-core)
if(FUELSCOPE_SANITIZE) # Its functions match the driver's in their calling convention alone.
    target_compile_options(fuelscope-fake-driver PRIVATE -fno-sanitize=function)
endif()
foreach(idle IN ITEMS cuArray3DCreate_v2 cuArrayDestroy cuCtxGetDevice cuCtxSetCurrent cuCtxSetLimit cuDeviceGet
        cuDeviceTotalMem_v2 cuEventCreate cuEventDestroy_v2 cuEventQuery cuEventSynchronize cuFuncGetAttribute
        cuFuncSetAttribute cuGraphAddEmptyNode cuGraphChildGraphNodeGetGraph cuLibraryUnload
        cuMemAddressFree cuMemAddressReserve cuMemAllocHost_v2 cuMemCreate cuMemFree_v2 cuMemFreeHost
        cuMemGetAllocationGranularity cuMemGetInfo_v2 cuMemHostRegister_v2 cuMemMap cuMemRelease cuMemSetAccess
        cuMemUnmap cuMemcpy3D_v2 cuMemcpyDtoD_v2 cuMemcpyDtoH_v2 cuMemcpyHtoD_v2 cuModuleLoadDataEx
        cuOccupancyMaxActiveBlocksPerMultiprocessor cuStreamIsCapturing cuSurfObjectCreate cuSurfObjectDestroy
        cuTensorMapEncodeTiled cuTexObjectCreate cuTexObjectDestroy cuThreadExchangeStreamCaptureMode
        cuptiEnableDomain cuEventElapsedTime)
    target_link_options(fuelscope-fake-driver PRIVATE LINKER:--defsym=${idle}=fakeSuccess)
endforeach()
add_dependencies(fuelscope-test-support fuelscope-scripted fuelscope-fake-driver)

# Each ...Test.cpp of the folders is a suite, and a test of CTest's.
function(fuelscope_add_suites target)
    foreach(folder IN LISTS ARGN)
        fuelscope_add_sources(${target} ${folder})
        file(GLOB suites CONFIGURE_DEPENDS "${folder}/*Test.cpp")
        foreach(suite IN LISTS suites)
            cmake_path(GET suite STEM name)
            file(STRINGS "${suite}" twice REGEX "^FS_SUITE_ON_BOTH_DEVICES")
            foreach(test IN ITEMS ${name} Gpu${name})
                if(twice OR test STREQUAL name)
                    add_test(NAME ${test} COMMAND ${target} ${test} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
                    set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
                endif()
            endforeach()
        endforeach()
    endforeach()
    target_link_libraries(${target} PRIVATE fuelscope-test-support)
endfunction()

add_executable(fuelscope-tests main.cpp)
fuelscope_add_suites(fuelscope-tests core cli run)

add_executable(fuelscope-window-tests)
fuelscope_add_suites(fuelscope-window-tests window)
target_link_libraries(fuelscope-window-tests PRIVATE fuelscope-gui)

foreach(tool IN ITEMS bench screenshots)
    add_executable(fuelscope-${tool})
    fuelscope_add_sources(fuelscope-${tool} ${tool})
    target_link_libraries(fuelscope-${tool} PRIVATE fuelscope-test-support fuelscope-gui)
endforeach()

# Every build compiles and lints these, though few link them.
add_library(fuelscope-fuzz-entry OBJECT fuzz/main.cpp)
target_link_libraries(fuelscope-fuzz-entry PUBLIC fuelscope-test-support)
add_library(fuelscope-consumer OBJECT install/main.cpp)
target_link_libraries(fuelscope-consumer PRIVATE fuelscope-core)
add_library(fuelscope-handovers OBJECT sanitize/QtHandovers.cpp)
target_link_libraries(fuelscope-handovers PRIVATE Qt6::Core)
if(FUELSCOPE_SANITIZE MATCHES thread)
    target_sources(fuelscope-core PRIVATE $<TARGET_OBJECTS:fuelscope-handovers>)
elseif(FUELSCOPE_SANITIZE MATCHES fuzzer)
    add_executable(fuelscope-fuzz)
    target_link_libraries(fuelscope-fuzz PRIVATE fuelscope-fuzz-entry)
    target_link_options(fuelscope-fuzz PRIVATE -fsanitize=fuzzer)
elseif(NOT FUELSCOPE_SANITIZE)
    add_test(NAME InstallTest COMMAND "${CMAKE_COMMAND}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DGENERATOR=${CMAKE_GENERATOR}"
        "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DPREFIXES=${CMAKE_PREFIX_PATH}" -P "${CMAKE_CURRENT_SOURCE_DIR}/install/Check.cmake")
endif()
