#include "compile/Options.h"

#include "support/QtText.h"
#include "support/Text.h"

#include <QRegularExpression>

namespace fuelscope::compile {

Result<Language> languageOf(const std::string& path) {
    const std::string lower = lowered(path);
    for (const auto& [ending, language] : {std::pair{".ptx", Language::Ptx},
                                           {".cu", Language::Cuda},
                                           {".ll", Language::NvvmIr},
                                           {".bc", Language::NvvmBitcode}})
        if (lower.ends_with(ending))
            return language;
    return badInput("the file's ending does not say what it holds", {path}, "Use .ptx, .cu, .ll, .bc or .fuelscope.");
}

Result<std::string> normalisedArchitecture(std::string_view text) {
    static const QRegularExpression form("^(?:sm_?|compute_)?(\\d{2,3}[af]?)$");
    const auto match = form.match(toQt(lowered(trimmed(text))));
    if (!match.hasMatch())
        return badInput("'" + std::string(text) + "' is not an architecture", {}, "Write it like sm_90.");
    return "sm_" + match.captured(1).toStdString();
}

} // namespace fuelscope::compile
