from tests.support.documents import read


def test_a_pages_footnotes_are_not_its_last_section():
    page = '<h1>Help</h1><h2>Bugs</h2><p>Mail us.<div class="footnotes"><p>[1] Since 2014.</div>'
    assert [(chunk.title, chunk.text) for chunk in read("a.html", page)] == [
        ("Help › Bugs", "Mail us."),
        ("Help › Footnotes", "[1] Since 2014."),
    ]
