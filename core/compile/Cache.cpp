#include "compile/Cache.h"

#include "compile/Headers.h"
#include "compile/Toolkit.h"
#include "support/Files.h"
#include "support/QtText.h"
#include "support/Text.h"

#include <QDataStream>
#include <QDateTime>
#include <QDir>
#include <QStandardPaths>

#include <filesystem>
#include <format>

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
        if (kept += entry.size(); kept > mostCachedBytes)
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
    for (const std::string& name : listResources("nvrtc"))
        inputs.push_back(readResource("nvrtc/" + name));
    const Headers headers = findHeaders(source, options);
    if (!headers.complete)
        return std::nullopt;
    for (const auto& [name, paths] : headers.pathsByName)
        for (const std::string& header : paths)
            inputs.insert(inputs.end(), {name, header, sha256(headers.textByPath.at(header))});
    return inputs;
}

} // namespace fuelscope::compile
