#pragma once

#include <string>
#include <vector>

/// What the C interfaces of NVRTC and libNVVM have in common.
namespace fuelscope::compile {

inline std::vector<const char*> pointersTo(const std::vector<std::string>& strings) {
    std::vector<const char*> pointers;
    pointers.reserve(strings.size());
    for (const std::string& text : strings)
        pointers.push_back(text.c_str());
    return pointers;
}

/// The size that they report counts the final NUL.
std::string fetchText(auto program, auto getSize, auto get) {
    std::size_t size = 0;
    getSize(program, &size);
    std::string text(size > 0 ? size - 1 : 0, '\0');
    get(program, text.data());
    return text;
}

} // namespace fuelscope::compile
