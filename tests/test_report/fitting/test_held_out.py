import pytest

from report.fitting.held_out import name_after


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("2023", "2024"),
        ("9", "10"),
        ("1998-99", "1999-00"),
        ("2019/2020", "2020/2021"),
        ("2019-07", "after 2019-07"),
        ("Spring 2020", "after Spring 2020"),
        (None, "next season"),
    ],
)
def test_the_name_of_the_next_season(name, expected):
    assert name_after(name) == expected
