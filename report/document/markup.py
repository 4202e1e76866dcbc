"""Put values into Markdown: users' text as text, and numbers in one format."""

import html
import math
import operator
import re
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import Any

import jinja2.compiler
import jinja2.filters
from jinja2 import nodes
from markupsafe import Markup

# Any ASCII punctuation mark can mean something in Markdown, so each is written as an entity.
_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation}
# White space, control characters, and the marks that reverse the direction of text.
_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Quarto and Typst act on braces and on --, .., :: and //, even when they arrive as entities.
# This finds the places where an invisible word joiner breaks them up.
_ACTIVE = re.compile(r"(?=[{}])|(?<=([-.:/]))(?=\1)")
_WORD_JOINER = "\u2060"
# Any white space but the kind that keeps two words on one line.
_BREAKABLE = re.compile(r"[^\S\u00a0]+")
NO_VALUE = "–"
# A number below this is what floating point left of zero.
_NOTHING = 1e-24


class Printed(Markup):
    """A number as a report prints it. Text that is made from one has no `number`."""

    number: float | None = None


def printed(text: str, number: float) -> Markup:
    """Markup that remembers the unrounded number that it stands for."""
    marked = Printed(text)
    marked.number = float(number)
    return marked


def numbers(values: Mapping[str, Markup]) -> dict[str, float]:
    """Those of a report's values that are numbers, unrounded. One that prints as a dash is NaN."""
    found = {name: getattr(value, "number", None) for name, value in values.items()}
    return {name: number for name, number in found.items() if number is not None}


def plain(value: str) -> str:
    """The text that `as_text` escaped."""
    return html.unescape(str(value)).replace(_WORD_JOINER, "")


def one_line(text: str) -> str:
    """The text with one space for each run of white space or of invisible characters."""
    return _INVISIBLE.sub(" ", text).strip()


def as_text(value: object) -> Markup:
    """Anything that is not already markup, escaped so that it prints exactly as written."""
    if isinstance(value, Markup):
        return value
    return _escaped(one_line(str(value)))


def _escaped(text: str) -> Markup:
    text = _INVISIBLE.sub(" ", text)
    text = _ACTIVE.sub(_WORD_JOINER, text)
    return Markup(text.translate(_ENTITIES))


def squash(value: object) -> Markup:
    """Markdown on one line, as a caption or an attribute needs it. Plain text is escaped first."""
    return Markup(_BREAKABLE.sub(" ", as_text(value)).strip())


def upper_first(text: str) -> str:
    """The text with a capital first letter. Unlike `str.capitalize`, it lowers no other."""
    return text[:1].upper() + text[1:]


def listing(items: Iterable[object], limit: int = 60) -> Markup:
    """Join items as "A, B and C". Those past the limit are counted, as in "and 3 more"."""
    given = list(items)
    texts = [as_text(item) for item in given[:limit]]
    if len(given) > limit:
        texts.append(Markup(f"{len(given) - limit:,} more"))
    *most, last = texts
    return Markup(f"{', '.join(most)} and {last}" if most else last)


def fixed(value: float, decimals: int = 0, sign: bool = False) -> Markup:
    """A number with this many decimals, and with `sign` a plus if it is positive. NaN is a dash."""
    return printed(NO_VALUE if math.isnan(value) else _digits(value, decimals, sign), value)


def _digits(value: float, decimals: int, sign: bool = False) -> str:
    plus = "+" if sign and round(value, decimals) else ""
    return f"{value:{plus}z,.{decimals}f}".replace("-", "−")


def decimals_for(value: float, digits: int) -> int:
    """The decimal places that show this many significant digits."""
    if not abs(value) > _NOTHING:
        return 0
    # Rounding comes first, since it can carry 0.09996 up to 0.100.
    scientific = f"{value:.{digits - 1}e}"
    exponent = int(scientific.partition("e")[2] or 0)
    return max(digits - 1 - exponent, 0)


def significant(value: float, digits: int = 3) -> Markup:
    """A number with this many significant digits, or more if it has more before the point."""
    return fixed(value, decimals_for(value, digits))


def _short_of_thresholds(value: float, decimals: int) -> int:
    """Enough decimals that rounding does not carry a value onto 5% or 95%, where verdicts turn."""
    while decimals < 8 and round(value, decimals) in {0.05, 0.95} - {value}:
        decimals += 1
    return decimals


def _in_percent(share: float, decimals: int) -> Markup:
    """A share as a percentage. `decimals` counts the places of the share, so 3 gives 29.1%."""
    text = NO_VALUE if math.isnan(share) else _digits(100 * share, decimals - 2) + "%"
    return printed(text, share)


def percent(share: float) -> Markup:
    """A share in prose. It is never rounded to nothing or to everything."""
    if 0 < share < 0.001:
        return printed("under 0.1%", share)
    if 0.995 <= share < 1:
        return printed("over 99%", share)
    if 0.9 < share < 0.95:
        return _in_percent(share, _short_of_thresholds(share, 2))
    return _in_percent(share, 3 if 0 < share < 0.0995 else 2)


def chance(probability: float) -> Markup:
    """A probability in whole percents, never rounded to certainty, nor in to 5% or 95%."""
    if not 0.01 <= probability <= 0.99:
        return printed(as_text("<1%" if probability < 0.5 else ">99%"), probability)
    is_inside = 0.05 < probability < 0.95
    return _in_percent(probability, _short_of_thresholds(probability, 2) if is_inside else 2)


def p_value(p: float) -> Markup:
    """Such as "p = 0.17", on the same side of 0.05 as the value itself."""
    if p < 0.001:
        text = "*p* &lt; 0.001"
    elif p <= 0.99:
        decimals = _short_of_thresholds(p, 3) if p < 0.1 else 2
        text = f"*p* = {p:.{decimals}f}"
    else:
        text = "*p* &gt; 0.99"
    return printed(text.replace(" ", "\N{NO-BREAK SPACE}"), p)


@dataclass(frozen=True)
class LossFormat:
    """The same decimals for numbers that are read against each other.

    One that is far smaller than the rest gets more, so that it keeps `digits` significant digits.
    """

    decimals: int
    digits: int = 2

    @classmethod
    def separating(cls, losses: Sequence[float]) -> "LossFormat":
        """Four digits of the middle loss, or as many as it takes for unequal ones to look so."""
        nonzero = [loss for loss in losses if loss > _NOTHING]
        fewest = decimals_for(median_high(nonzero or [0]), 4)
        # Losses that agree to nine digits differ by nothing that a reader could care about.
        distinct = len({f"{loss:.8e}" for loss in nonzero})
        formats = [cls(fewest + more, digits) for more in range(8) for digits in range(3, 10)]
        enough = [each for each in formats if len({each(loss) for loss in nonzero}) >= distinct]
        return min(enough, key=lambda each: each.decimals + each.digits, default=formats[-1])

    def __call__(self, value: float) -> Markup:
        return fixed(value, max(self.decimals, decimals_for(value, self.digits)))


@dataclass(frozen=True)
class RateFormat:
    """One format for every rate in a report."""

    as_percent: bool
    decimals: int

    @classmethod
    def around(cls, average: float, spread: float) -> "RateFormat":
        """For proportions: three decimals, or more where they are tiny or very close together."""
        # Identical rates have a spread of 1e-17 or so, which must not count as close together.
        spread = round(spread, 12)
        to_nearer_bound = round(min(average, 1 - average), 12)
        needed = max(decimals_for(to_nearer_bound, 2), decimals_for(spread, 1))
        return cls(as_percent=False, decimals=min(max(3, needed), 10))

    def __call__(self, rate: float) -> Markup:
        return _in_percent(rate, self.decimals) if self.as_percent else fixed(rate, self.decimals)


class _Literal(str):
    """Text that a template itself spells out, as opposed to a value that it was given."""


def _beside_markup(items: Iterable[Any]) -> list[Any]:
    """Items that are about to be joined. If any is markup, the plain values are escaped.

    Jinja would escape them only for HTML, and Quarto would still read them as Markdown.
    """
    given = list(items)
    if not any(isinstance(item, Markup) for item in given):
        return given
    return [x if isinstance(x, Markup | _Literal) else _escaped(str(x)) for x in given]


@jinja2.pass_eval_context
def _join(context: Any, items: Iterable[object], d: str = "", attribute: Any = None) -> str:
    """Jinja's filter `join`, with its own parameters, and with values escaped for Markdown."""
    if attribute is not None:
        items = map(jinja2.filters.make_attrgetter(context.environment, attribute), items)
    return jinja2.filters.sync_do_join(context, _beside_markup(items), d)


class CodeGenerator(jinja2.compiler.CodeGenerator):
    """Compiles `a ~ b` and `a + b` so that they escape as the filter `join` does."""

    def visit_Concat(self, node: nodes.Concat, frame: jinja2.compiler.Frame) -> None:
        self._call("environment.filters['join'](context.eval_ctx, ", node.nodes, frame)

    def visit_Add(self, node: nodes.BinExpr, frame: jinja2.compiler.Frame) -> None:
        self._call("environment.filters['_add'](", [node.left, node.right], frame)

    def _call(self, opening: str, operands: list[nodes.Expr], frame: jinja2.compiler.Frame) -> None:
        """Write a call with the operands as a list, marking those that the template spells out."""
        self.write(f"{opening}[")
        for operand in operands:
            is_literal = isinstance(operand, nodes.Const) and isinstance(operand.value, str)
            self.write("environment.filters['_literal'](" if is_literal else "(")
            self.visit(operand, frame)
            self.write("), ")
        self.write("])")


FILTERS: dict[str, Callable[..., Any]] = {
    # The first two serve the code generator.
    "_add": lambda operands: operator.add(*_beside_markup(operands)),
    "_literal": lambda text: text if isinstance(text, Markup) else _Literal(text),
    "cap": upper_first,
    "chance": chance,
    "fixed": fixed,
    "join": _join,
    "listing": listing,
    "one_line": one_line,
    "p": p_value,
    "percent": percent,
    "significant": significant,
    "squash": squash,
}
