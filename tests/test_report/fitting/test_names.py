import pytest

from report.fitting.names import matches, suggestions

PLAYERS = {
    "odega01": "Martin Ødegaard",
    "tucke01": "J.Tucker",
    "mauer01": "Joe Mauer",
    "oneal01": "Shaquille O'Neal",
    "smith01": "Will Smith",
    "smith02": "Will Smith",
    "smith03": "Ozzie Smith",
    "abreu01": "José Abreu",
    "griff01": "Ken Griffey",
    "griff02": "Ken Griffey Jr.",
    "P123": "P123",
    "matsu01": "松山 英樹",
}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("odegaard", "odega01"),
        ("j tucker", "tucke01"),
        ("jtucker", "tucke01"),
        ("Justin Tucker", "tucke01"),
        ("Mauer, Joe", "mauer01"),
        ("J. Mauer", "mauer01"),
        ("o’neal", "oneal01"),
        ("JOSE ABREU", "abreu01"),
        ("ken griffey", "griff01"),
        ("griffey jr", "griff02"),
        ("松山", "matsu01"),
        ("SMITH02", "smith02"),
        ("Will Smith (smith02)", "smith02"),
        ("Will Smith", "smith01 smith02"),
        ("smith", "smith01 smith02 smith03"),
        ("Jake Mauer", ""),
        ("K. Tucker", ""),
        ("P12", ""),
        ("?", ""),
    ],
)
def test_a_name_as_someone_would_type_it(typed, expected):
    keys = list(PLAYERS)
    assert [keys[at] for at in matches(typed, keys, list(PLAYERS.values()))] == expected.split()


def test_suggestions():
    assert suggestions("Tuker", PLAYERS.values()) == " Did you mean 'J.Tucker'?"
    assert suggestions("Zzyzx", PLAYERS.values()) == ""
