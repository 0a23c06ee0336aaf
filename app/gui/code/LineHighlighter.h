#pragma once

#include <KSyntaxHighlighting/AbstractHighlighter>
#include <QCache>
#include <QColor>

#include <vector>

namespace fuelscope::gui {

/// Highlights single lines on demand, so that the size of the text does not matter.
class LineHighlighter : public KSyntaxHighlighting::AbstractHighlighter {
public:
    struct Run {
        int start = 0;
        int length = 0;
        QColor colour;
        bool bold = false;
    };

    void setTheme(const KSyntaxHighlighting::Theme& theme) override;
    /// The runs cover the whole line.
    std::vector<Run> runsOf(const QString& line, bool startsInComment);

protected:
    void applyFormat(int offset, int length, const KSyntaxHighlighting::Format& format) override;

private:
    std::vector<Run> m_runs;
    QCache<std::pair<QString, bool>, std::vector<Run>> m_cache{2000};
};

} // namespace fuelscope::gui
