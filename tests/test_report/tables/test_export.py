import io
import json

import pandas as pd
import pytest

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
