add_library(fuelscope-core SHARED)
fuelscope_add_sources(fuelscope-core .)
set_target_properties(fuelscope-core PROPERTIES OUTPUT_NAME fuelscope EXPORT_NAME core)
target_compile_features(fuelscope-core PUBLIC cxx_std_23)
target_include_directories(fuelscope-core PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_include_directories(fuelscope-core SYSTEM
    PUBLIC "$<BUILD_INTERFACE:${FUELSCOPE_BOOST_INCLUDE};${FUELSCOPE_TOOLKIT_INCLUDES}>" PRIVATE "${FUELSCOPE_XXHASH_INCLUDE}")
target_link_libraries(fuelscope-core PUBLIC Qt6::Core nlohmann_json::nlohmann_json PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(fuelscope-core PUBLIC QT_NO_KEYWORDS FUELSCOPE_VERSION="${PROJECT_VERSION}")
# The parser's speed depends on vectorised scans, and on inline functions that no program's copies can replace.
target_compile_options(fuelscope-core PRIVATE $<$<CONFIG:Release>:-O3> -fvisibility-inlines-hidden)
target_link_options(fuelscope-core PRIVATE LINKER:-Bsymbolic-functions)
fuelscope_add_resources(fuelscope-core costs examples generators icons nvrtc syntax)
