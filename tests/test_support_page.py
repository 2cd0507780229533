from docs import make_support


def test_the_page_is_what_the_tables_say():
    assert make_support.PAGE.read_text("utf-8") == make_support.page(), (
        "run python docs/make_support.py"
    )
