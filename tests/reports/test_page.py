from xml.etree import ElementTree

from gazeway.reports.page import Report

NAME = "<script>$a^$ & b"


def files():
    report = Report("Title")
    for name in ("glances", None):
        with report.figure("Caption", name=name) as figure:
            figure.subplots().set_title(NAME)
    return report.files()


def test_a_named_figure_is_also_an_svg_whose_text_stays_text():
    written = files()
    assert list(written) == ["report.html", "glances.svg"]
    assert written["report.html"].count("<img") == 2
    assert NAME in ElementTree.fromstring(written["glances.svg"]).itertext()
    assert files() == written
