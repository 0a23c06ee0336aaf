add_executable(fuelscope-worker worker/main.cpp)
target_link_libraries(fuelscope-worker PRIVATE fuelscope-core)

add_executable(fuelscope-cli)
fuelscope_add_sources(fuelscope-cli cli)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(fuelscope-cli PRIVATE .)
target_link_libraries(fuelscope-cli PRIVATE fuelscope-core CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(fuelscope-cli fuelscope-worker)
