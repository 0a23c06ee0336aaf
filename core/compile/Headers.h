#pragma once

#include "compile/Options.h"

#include <map>
#include <set>

namespace fuelscope::compile {

/// NVRTC does not say what it includes. This is every header that a source could mean, under any condition and in
/// any of the user's folders.
struct Headers {
    std::map<std::string, std::set<std::string>> pathsByName; ///< Empty for a name that is none of the user's files.
    std::map<std::string, std::string> textByPath;
    /// False if the result may depend on more: a macro that names a header, the date, or a toolkit's header that one
    /// of the user's hides.
    bool complete = true;
};

Headers findHeaders(const Source& source, const Options& options);

/// NVRTC stumbles over a BOM in a header. These stand in for such headers, by name.
std::map<std::string, std::string> headersWithoutBom(const Headers& headers);

} // namespace fuelscope::compile
