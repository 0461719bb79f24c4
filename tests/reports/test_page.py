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


def test_a_cell_stays_text_and_its_interval_stays_whole():
    report = Report("Title")
    report.table([{NAME: NAME, "Share": "44% (-28 to 60)", "p": "< 0.001"}])
    page = report.html()
    assert "<script>" not in page
    assert "44% <span>(-28 to 60)</span>" in page
    assert "<span>&lt; 0.001</span>" in page
