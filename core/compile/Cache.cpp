#include "compile/Cache.h"

#include "compile/Toolkit.h"
#include "support/Files.h"
#include "support/QtText.h"
#include "support/Text.h"

#include <QDataStream>
#include <QDateTime>
#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

#include <filesystem>
#include <format>
#include <set>

namespace fuelscope::compile {
namespace {

constexpr qint64 mostCachedBytes = 512 << 20;
constexpr std::size_t checksumLength = 64;

std::string packed(const std::vector<std::string>& parts) {
    QByteArray bytes;
    QDataStream out(&bytes, QIODevice::WriteOnly);
    for (const std::string& part : parts)
        out << QByteArray::fromStdString(part);
    return bytes.toStdString();
}

/// NVRTC does not say what it included. So this takes every header that the text could mean, under any condition and
/// in any of the user's folders. That a file is absent counts too, since creating it can change the result.
class HeaderSearch {
public:
    HeaderSearch(std::vector<std::string> folders, std::vector<std::string>& inputs)
        : m_folders(std::move(folders)), m_inputs(inputs) {}

    bool scan(const std::string& text, const std::string& ownFolder) {
        static const QRegularExpression directive(
            R"((?:(?:#|%:)(?:\s|/\*.*?\*/)*include\w*|__has_include\w*\s*\()\s*(?:["<]([^">\n]+))?|__(?:DATE|TIME|TIMESTAMP)__)",
            QRegularExpression::DotMatchesEverythingOption);
        for (const QRegularExpressionMatch& match : directive.globalMatch(toQt(text).remove("\\\n").remove("\\\r\n"))) {
            if (!match.hasCaptured(1) || !visit(ownFolder, match.captured(1)) ||
                !std::ranges::all_of(m_folders,
                                     [&](const std::string& folder) { return visit(folder, match.captured(1)); }))
                return false;
        }
        return true;
    }

private:
    bool visit(const std::string& folder, const QString& name) {
        const QFileInfo file(QDir(toQt(folder)), name);
        m_inputs.push_back(file.canonicalFilePath().toStdString());
        if (!file.isFile() || !m_seen.insert(m_inputs.back()).second)
            return true;
        const Result<std::string> text = readFile(m_inputs.back());
        m_inputs.push_back(text.transform(sha256).value_or(""));
        return text && m_seen.size() < 2000 && scan(*text, file.absolutePath().toStdString());
    }

    std::vector<std::string> m_folders;
    std::vector<std::string>& m_inputs;
    std::set<std::string> m_seen;
};

/// The toolkit's headers include each other by name, and the user's folders are searched first.
bool mayHideToolkitHeader(const std::vector<std::string>& folders) {
    const QString include = QFileInfo(toQt(findInToolkit("include/cuda_fp16.h").value_or(""))).path();
    for (const QString& own : {include, include + "/cccl"})
        for (const QString& name : QDir(own).entryList(QDir::AllEntries | QDir::NoDotAndDotDot))
            if (std::ranges::any_of(
                    folders, [&](const std::string& folder) { return QFileInfo::exists(toQt(folder) + '/' + name); }))
                return true;
    return false;
}

} // namespace

std::string cacheFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation).toStdString() + "/fuelscope";
}

CacheEntry::CacheEntry(const std::vector<std::string>& inputs)
    : m_path(cacheFolder() + '/' + sha256(FUELSCOPE_VERSION + packed(inputs))) {}

std::optional<std::vector<std::string>> CacheEntry::read() const {
    const std::string bytes = readFile(m_path).value_or("");
    if (bytes.size() < checksumLength || !bytes.starts_with(sha256(std::string_view(bytes).substr(checksumLength))))
        return std::nullopt;
    std::vector<std::string> parts;
    for (QDataStream in(QByteArray::fromStdString(bytes.substr(checksumLength))); !in.atEnd();) {
        QByteArray part;
        in >> part;
        parts.push_back(part.toStdString());
    }
    return parts;
}

void CacheEntry::write(const std::vector<std::string>& parts) const {
    const QDir folder(toQt(cacheFolder()));
    // Only for this user: it holds their code.
    if (!folder.mkpath(".") ||
        !QFile::setPermissions(folder.path(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner))
        return;
    const std::string bytes = packed(parts);
    std::ignore = writeFile(m_path, sha256(bytes) + bytes);
    // One write in 16 looks at the whole folder.
    qint64 kept = 0;
    for (const QFileInfo& entry : m_path.ends_with('0')
                                      ? folder.entryInfoList({QString(checksumLength, '?')}, QDir::Files, QDir::Time)
                                      : QFileInfoList())
        if ((kept += entry.size()) > mostCachedBytes)
            QFile::remove(entry.filePath());
}

Result<std::string> identityOfTool(std::string_view file) {
    const QFileInfo tool(toQt(FS_TRY(findInToolkit(file))));
    return std::format("{} {} {}", tool.canonicalFilePath().toStdString(), tool.size(),
                       tool.lastModified().toMSecsSinceEpoch());
}

std::optional<std::vector<std::string>> inputsOf(const Source& source, const Options& options) {
    const bool isCuda = source.language == Language::Cuda;
    // nvcc also reads the host compiler's headers, and settings from the environment.
    const Result<std::string> tool = identityOfTool(isCuda ? "lib/libnvrtc.so" : "lib/libnvvm.so");
    if (!tool || (isCuda && options.usesNvcc))
        return std::nullopt;
    const std::filesystem::path path = std::filesystem::absolute(source.path);
    std::vector<std::string> inputs{
        *tool, source.path, path, source.text, packed(spellOptions(options)), options.lineInfo ? "located" : ""};
    for (const std::string& module : options.modules)
        inputs.push_back(readFile(module).transform(sha256).value_or(""));
    if (!isCuda)
        return inputs;
    std::vector<std::string> folders = options.includeFolders;
    folders.push_back(path.parent_path());
    for (const std::string& name : listResources("nvrtc"))
        inputs.push_back(readResource("nvrtc/" + name));
    if (!HeaderSearch(folders, inputs).scan(source.text + '\n' + joined(options.defines, "\n"), path.parent_path()) ||
        mayHideToolkitHeader(folders))
        return std::nullopt;
    return inputs;
}

} // namespace fuelscope::compile
