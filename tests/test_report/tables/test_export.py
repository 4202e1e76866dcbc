import io
import json
import math

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from report.tables import export
from report.tables.results import stacked


def written(write, table):
    write(table, stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("rows", [0, 1, 20_000])
def test_empty_parts_of_a_table_write_nothing(rows):
    table = pd.DataFrame({"effect_a,b": [1] * 20_000})[:rows]
    parts = stacked([table[:0], table, table[:0]])
    assert written(export.write_csv, parts) == b'"effect_a,b"\n' + b"1\n" * rows
    assert json.loads(written(export.write_json, parts)) == [{"effect_a,b": 1}] * rows


def test_json_holds_no_infinity():
    table = pd.DataFrame({"log_loss": [float("inf")]})
    assert written(export.write_json, table) == b'[{"log_loss":null}]\n'


@given(
    st.lists(st.tuples(st.text() | st.none(), st.floats(allow_infinity=False)), min_size=1),
    st.text(),
)
@example([('a",\n"b', 1e-300), ("\\", 1e21), (None, float("nan"))], '"')
def test_json_reads_back_exactly(rows, suffix):
    names = "name", f"effect_{suffix}"
    found = json.loads(
        written(export.write_json, pd.DataFrame(rows, columns=names)), parse_int=float
    )
    expected = [(text, None if math.isnan(number) else number) for text, number in rows]
    assert found == [dict(zip(names, row, strict=True)) for row in expected]


def test_rows_keep_their_order_across_batches():
    table = pd.DataFrame({"row": range(100_000), "even": [True, False] * 50_000})
    assert pd.read_csv(io.BytesIO(written(export.write_csv, table))).equals(table)
    assert pd.read_json(io.BytesIO(written(export.write_json, table))).equals(table)
