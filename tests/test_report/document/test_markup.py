import jinja2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from report.document import markup
from report.document.markup import LossFormat, RateFormat


def test_numbers_never_round_into_a_false_claim():
    assert markup.percent(0.9996) == "over 99%"
    assert markup.percent(0.0002) == "under 0.1%"
    assert markup.p_value(0.04996).endswith("0.04996")
    assert markup.fixed(-0.00001, 3) == "0.000"


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.0004444, "0.000444"), (0.09996, "0.100"), (1343.2, "1,343"), (-0.5, "−0.500"), (0, "0")],
)
def test_three_significant_digits(value, text):
    assert markup.significant(value) == text


@pytest.mark.parametrize(
    ("losses", "texts"),
    [
        ([0.1753739, 0.147163], ["0.1754", "0.1472"]),
        ([0.1753739, 0.1224392, 0.1223995], ["0.17537", "0.12244", "0.12240"]),
        ([0.0123456, 2.9e-7, 0], ["0.01235", "0.000000290", "0.00000"]),
        ([0.25, 0.2, 6.40912], ["0.2500", "0.2000", "6.4091"]),
        (
            [0.25, 0.2, 0.3, 2.901e-7, 2.902e-7],
            ["0.2500", "0.2000", "0.3000", "0.0000002901", "0.0000002902"],
        ),
        ([0.3, 0.1 + 0.2], ["0.3000", "0.3000"]),
    ],
)
def test_losses_show_their_order(losses, texts):
    assert list(map(LossFormat.separating(losses), losses)) == texts


@given(st.lists(st.floats(1e-12, 1e4), min_size=1, max_size=8))
def test_no_loss_prints_as_zero_or_far_from_itself(losses):
    printed = [float(LossFormat.separating(losses)(loss).replace(",", "")) for loss in losses]
    assert printed == pytest.approx(losses, rel=0.006, abs=0)


def test_identical_rates_get_no_extra_decimals():
    rates = np.full(6, 0.4)
    assert rates.std() > 0
    assert RateFormat.around(rates.mean(), rates.std())(0.4003104983) == "0.400"


def test_rare_and_close_rates_get_more():
    assert RateFormat.around(0.0012, 0.002)(0.00123) == "0.0012"
    assert RateFormat.around(0.4, 0.00003)(0.400031) == "0.40003"


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.946, "94.6%"), (0.9496, "94.96%"), (0.95, "95%"), (0.953, "95%"), (0.944, "94%")],
)
def test_nothing_short_of_95_percent_prints_as_95(share, text):
    assert markup.chance(share) == markup.percent(share) == text


def test_no_chance_above_5_percent_prints_as_5():
    assert [markup.chance(each) for each in (0.054, 0.05, 0.047)] == ["5.4%", "5%", "5%"]


def test_values_keep_their_unrounded_numbers():
    values = {
        "loss": LossFormat(2)(0.123456),
        "rate": RateFormat(True, 3)(0.123456),
        "p": markup.p_value(1e-7),
        "share": markup.percent(0.9999),
        "name": markup.as_text("12"),
        "sentence": markup.fixed(3) + " players",
    }
    assert markup.numbers(values) == {
        "loss": 0.123456,
        "rate": 0.123456,
        "p": 1e-7,
        "share": 0.9999,
    }
    assert np.isnan(markup.numbers({"none": markup.fixed(np.nan)})["none"])


def fill(template, **names):
    environment = jinja2.Environment(
        autoescape=True, finalize=jinja2.pass_context(lambda _, value: markup.as_text(value))
    )
    environment.filters |= markup.FILTERS
    environment.code_generator_class = markup.CodeGenerator
    return environment.from_string(template).render(mark=Markup("*1*"), **names)


@pytest.mark.parametrize(
    "expression",
    [
        "word",
        "word|cap",
        "word|squash",
        "('A dot for each ' ~ word)|squash",
        "mark ~ ' ' ~ word",
        "(word ~ mark)|squash",
        "'A dot for each '|safe + word + '.'",
        "('A '|safe ~ 'dot ' ~ word)",
        "[mark, word]|join(', ')",
        "[{'it': mark}, {'it': word}]|join(', ', attribute='it')",
        "[mark, word]|listing",
    ],
)
def test_users_text_stays_text_however_a_template_passes_it_on(expression):
    word = '{{< env HOME >}} "a" _b_'
    text = fill("{{ " + expression + " }}", word=word)
    assert word in markup.plain(text)
    assert not set(text) & set('{}<>"_')


def test_a_templates_own_words_are_not_escaped_beside_markup():
    """They may label a figure, which would print the entities."""
    assert fill("{{ 'Average, ' ~ mark }}") == "Average, *1*"


def test_numbers_and_lists_still_add():
    assert fill("{{ n + 1 }} {{ ([n] + [mark])|length }}", n=2) == "3 2"
