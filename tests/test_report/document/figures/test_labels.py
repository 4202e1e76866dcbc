import random

import numpy as np
import pytest
from rich.cells import cell_len

from report.document.figures import canvas
from report.document.figures.labels import distinct_labels, label_points

COUNCIL = "Unitary Authority and County of"


@pytest.mark.parametrize(
    ("names", "telling"),
    [
        (
            [f"{COUNCIL} Alder", f"{COUNCIL} Aldwick", f"{COUNCIL} Birch"],
            ["Alder", "Aldwick", "Birch"],
        ),
        ([f"{COUNCIL} {town}, Northern Division" for town in ("Ash", "Elm")], ["Ash", "Elm"]),
        (
            [f"regional_health_board_number_{n}" for n in ("001", "002", "010")],
            ["001", "002", "010"],
        ),
        (
            ["国立研究開発法人国立医療研究中央病院東", "国立研究開発法人国立医療研究中央病院西"],
            "東西",
        ),
    ],
)
def test_a_label_keeps_the_word_that_tells_its_name_apart(names, telling):
    labels = distinct_labels(names)
    assert all(word in label for word, label in zip(telling, labels, strict=True)), labels
    assert max(map(cell_len, labels)) <= 22


def test_a_short_name_stays_and_a_lone_long_one_loses_its_end():
    assert distinct_labels(["Al\nBo", COUNCIL, "Al Bo"]) == [
        "Al Bo",
        "Unitary Authority and…",
        "Al Bo",
    ]


def test_unequal_names_always_get_unequal_labels_that_fit():
    chance = random.Random(0)
    words = ["North", "Northern", "Trust", "of", "St.", "病院", "A", "B"]
    for _ in range(200):
        names = {" ".join(chance.choices(words, k=chance.randint(1, 9))) for _ in range(25)}
        width = chance.randint(8, 22)
        labels = distinct_labels(names, width)
        assert len(set(labels)) == len(names) and max(map(cell_len, labels)) <= width


def test_no_name_lies_nearer_to_another_ring_than_to_its_own():
    figure, axes = canvas.single_axes(height=2.7)
    x, y = np.random.default_rng(0).uniform(0.3, 0.7, (2, 40))
    axes.set(xlim=(0, 1), ylim=(0, 1))
    named = [("outside", 1.001, 0.5), *((f"name {at}", x[at], y[at]) for at in range(40))]
    label_points(axes, named, x, y)
    figure.draw_without_rendering()
    rings = axes.transData.transform(axes.lines[0].get_xydata())
    assert axes.texts[0].get_text() == "name 0" and len(rings) == len(axes.texts) > 8
    for own, text in enumerate(axes.texts):
        low, high = text.get_window_extent().get_points()
        assert np.linalg.norm(rings - rings.clip(low, high), axis=1).argmin() == own
