"""Blank labs as students might leave them."""

import re
from pathlib import Path

from report.cli.init import create_project

# The lab to the letter: no floor and no clip.
SOLUTION = """
import numpy as np

K_PLUS, A, B = -1, 3 / 8, 3 / 4


def mle(successes, trials):
    return successes / trials


def mean(successes, trials):
    return np.full(len(trials), np.mean(successes / trials))


def shrink(z):
    return z.mean() + (1 - (len(z) + K_PLUS) / np.sum((z - z.mean()) ** 2)) * (z - z.mean())


def bayes(y, v):
    tau2 = np.var(y, ddof=1) - np.mean(v)
    return y.mean() + tau2 / (tau2 + v) * (y - y.mean())


def noise(successes, trials):
    rate = np.mean(successes / trials)
    return rate * (1 - rate) / trials


def angle(successes, trials):
    return np.arcsin(np.sqrt((successes + A) / (trials + B)))


def em1(successes, trials):
    sd = np.sqrt(noise(successes, trials))
    return sd * shrink(successes / trials / sd)


def em2(successes, trials):
    sd = np.sqrt(1 / (4 * trials))
    return np.sin(sd * shrink(angle(successes, trials) / sd)) ** 2


def eb1(successes, trials):
    return bayes(successes / trials, noise(successes, trials))


def eb2(successes, trials):
    return np.sin(bayes(angle(successes, trials), 1 / (4 * trials))) ** 2
"""
HANDOUT = SOLUTION.replace("-1, 3 / 8, 3 / 4", "1, 1 / 2, 1 / 4")


def instead(**bodies):
    """The solution, with each of these functions replaced by one line."""
    functions = (f"\ndef {name}(successes, trials):\n    {body}\n" for name, body in bodies.items())
    return SOLUTION + "".join(functions)


def submission(name, code=None, answered=(), **settings):
    """A blank lab with this answers.py, and a written answer to these questions."""
    folder = Path(name)
    create_project(folder, blank=True, settings=settings)
    if code is not None:
        (folder / "answers.py").write_text(code, encoding="utf-8")
    numbers = iter(range(1, 100))
    document = re.sub(
        "<!-- Your answer. -->",
        lambda comment: "I think so." if next(numbers) in answered else comment[0],
        (folder / "report.qmd").read_text(encoding="utf-8"),
    )
    (folder / "report.qmd").write_text(document, encoding="utf-8")
    return folder
