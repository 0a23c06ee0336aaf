#include "gui/state/Document.h"

#include "support/Files.h"
#include "support/QtText.h"

#include <QDir>
#include <QPlainTextDocumentLayout>
#include <QTextCursor>

namespace fuelscope::gui {
namespace {

constexpr std::size_t largestEditedFile = 1 << 20;
constexpr std::chrono::milliseconds typingPause{350};
/// Editors save in several steps.
constexpr std::chrono::milliseconds diskPause{100};

} // namespace

Document::Document(Session& session) : m_session(session) {
    m_text.setDocumentLayout(new QPlainTextDocumentLayout(&m_text));
    for (const auto& [timer, pause] : {std::pair{&m_typingPause, typingPause}, {&m_diskPause, diskPause}}) {
        timer->setSingleShot(true);
        timer->setInterval(pause);
    }
    connect(&m_typingPause, &QTimer::timeout, this, &Document::flushEdits);
    connect(&m_diskPause, &QTimer::timeout, this, &Document::onDiskChange);
    connect(&m_text, &QTextDocument::contentsChange, &m_typingPause, qOverload<>(&QTimer::start));
    connect(&m_text, &QTextDocument::modificationChanged, this, &Document::changed);
    connect(&session, &Session::projectChanged, this, &Document::changed);
    connect(&session, &Session::built, this, &Document::showGenerated);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_diskPause, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_diskPause, qOverload<>(&QTimer::start));
}

void Document::open(project::Project project, const QString& projectPath) {
    m_projectPath = projectPath;
    m_sourceHasFile = !project.sourceText && project.generator.empty();
    m_conflict = false;
    m_savedProject = project;
    m_projectOnDisk = project::openProject(projectPath.toStdString()).value_or(project);
    m_session.open(std::move(project));
    m_text.setPlainText(readText().value_or(QString()));
    m_text.setModified(false);
    m_typingPause.stop();
    watch();
    Q_EMIT changed();
}

std::optional<QString> Document::readText() {
    const project::Project& project = m_session.project();
    if (!project.generator.empty()) {
        m_whyReadOnly = tr("This source is generated. Change its parameters, or export it to edit a copy.");
        return std::nullopt;
    }
    const auto language = compile::languageOf(project.sourcePath);
    if (language != compile::Language::Cuda && language != compile::Language::NvvmIr) {
        m_whyReadOnly = tr("This file has no source to edit. Change it in another program, and it is reloaded here.");
        return std::nullopt;
    }
    const auto bytes = m_sourceHasFile ? readFile(project.sourcePath, largestEditedFile) : *project.sourceText;
    const auto text = bytes.and_then([&](const std::string& read) { return decodeText(read, project.sourcePath); });
    m_onDisk = bytes.value_or("");
    if (!text)
        m_whyReadOnly = tr("The source cannot be edited here: %1.").arg(toQt(text.error().cause));
    else if (!QByteArrayView(m_onDisk).isValidUtf8())
        m_whyReadOnly = tr("The source is read-only here: it is not UTF-8, and saving would change its characters.");
    else
        m_whyReadOnly.clear();
    return text ? std::optional(toQt(*text)) : std::nullopt;
}

void Document::showGenerated() {
    if (!m_session.snapshot() || !m_session.snapshot()->program.generated)
        return;
    if (const std::string& source = m_session.snapshot()->program.generatedSource; source != editedText())
        m_text.setPlainText(toQt(source));
    m_text.setModified(false);
}

/// toPlainText would turn no-break spaces into plain ones.
std::string Document::editedText() const {
    return m_text.toRawText()
        .replace(QChar::ParagraphSeparator, '\n')
        .replace(QChar::LineSeparator, '\n')
        .toStdString();
}

bool Document::hasUnsavedWork() const {
    project::Project current = m_session.project();
    current.sourceText = m_savedProject.sourceText;
    return m_text.isModified() || (!m_projectPath.isEmpty() && current != m_savedProject);
}

void Document::flushEdits() {
    m_typingPause.stop();
    if (m_session.isOpen() && m_whyReadOnly.isEmpty() && (m_text.isModified() || m_session.project().sourceText))
        m_session.edit([&](project::Project& project) { project.sourceText = editedText(); });
}

void Document::reload() {
    if (m_sourceHasFile) {
        if (const std::optional<QString> text = readText()) {
            if (text->toStdString() != editedText()) {
                QTextCursor everything(&m_text);
                everything.select(QTextCursor::Document);
                everything.insertText(*text);
            }
            m_text.setModified(false);
            m_session.edit([](project::Project& project) { project.sourceText.reset(); });
        }
        watch();
    }
    m_conflict = false;
    m_session.rebuild();
    Q_EMIT changed();
}

void Document::keepEdits() {
    m_conflict = false;
    Q_EMIT changed();
}

Result<void> Document::saveSource(const QString& path) {
    const std::string bom = "\xef\xbb\xbf";
    const std::string bytes = (m_onDisk.starts_with(bom) ? bom : "") +
                              replaced(editedText(), "\n", m_onDisk.contains("\r\n") ? "\r\n" : "\n");
    FS_TRY(writeFile(path.toStdString(), bytes));
    m_onDisk = bytes;
    m_sourceHasFile = true;
    m_conflict = false;
    flushEdits();
    m_session.edit([&](project::Project& project) { project.sourcePath = path.toStdString(); });
    m_text.setModified(false);
    watch();
    Q_EMIT changed();
    return {};
}

Result<void> Document::saveProject(const QString& path) {
    flushEdits();
    const QString source = toQt(m_session.project().sourcePath);
    if (m_sourceHasFile && m_text.isModified())
        FS_TRY(saveSource(source));
    if (!m_sourceHasFile && m_session.project().generator.empty())
        m_session.edit([&](project::Project& project) {
            project.sourcePath = QFileInfo(path).dir().filePath(QFileInfo(source).fileName()).toStdString();
        });
    project::Project saved = m_session.project();
    if (m_sourceHasFile)
        saved.sourceText.reset();
    FS_TRY(project::saveProject(saved, path.toStdString()));
    m_savedProject = std::move(saved);
    m_projectOnDisk = FS_TRY(project::openProject(path.toStdString()));
    m_projectPath = path;
    m_text.setModified(false);
    watch();
    Q_EMIT changed();
    return {};
}

/// The folder too, because saving by rename ends the watch on a file.
void Document::watch() {
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.isEmpty())
        m_watcher.removePaths(watched);
    const QFileInfo source(toQt(m_session.project().sourcePath));
    m_sourceModified = source.lastModified();
    if (!m_projectPath.isEmpty())
        m_watcher.addPaths({m_projectPath, QFileInfo(m_projectPath).absolutePath()});
    if (m_sourceHasFile)
        m_watcher.addPaths({source.absoluteFilePath(), source.absolutePath()});
}

void Document::onDiskChange() {
    if (!m_projectPath.isEmpty() && !hasUnsavedWork()) {
        if (auto stored = project::openProject(m_projectPath.toStdString()); stored && *stored != m_projectOnDisk) {
            return open(*std::move(stored), m_projectPath);
        }
    }
    const QFileInfo source(toQt(m_session.project().sourcePath));
    if (!m_sourceHasFile || source.lastModified() == m_sourceModified)
        return;
    watch();
    if (!source.exists()) {
        // The text here is now the only copy.
        m_text.setModified(m_whyReadOnly.isEmpty());
        flushEdits();
    } else if (!m_text.isModified()) {
        reload();
    } else if (readFile(source.filePath().toStdString(), largestEditedFile) != m_onDisk) {
        m_conflict = true;
        Q_EMIT changed();
    }
}

} // namespace fuelscope::gui
