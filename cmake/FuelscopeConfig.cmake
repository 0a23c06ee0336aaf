include(CMakeFindDependencyMacro)
find_dependency(Qt6 6.8 COMPONENTS Core)
find_dependency(nlohmann_json 3.11)
include("${CMAKE_CURRENT_LIST_DIR}/FuelscopeTargets.cmake")
