import pytest

from bayes_sym import InputError, numeric
from bayes_sym.inference.model.sample import read_sample


def read_values(data, names=("x",), **headings):
    columns = read_sample(data, names, headings).columns
    return [[str(numeric.to_fraction(value)) for value in columns[name]] for name in names]


@pytest.mark.parametrize(
    "text",
    [
        "wait\n1.5\n1200\n",
        "1.5\n1200\n",
        "Waiting times\n\nwait\n1,5\n\n1200\n",
        "name;wait\nAda;1,5\nBo;1.200,0\n",
        'name,wait\nAda,1.5\nBo,"1,200"\n',
        "Survey\n\nid\t X \n1\t1.5\n2\t1 200\n",
    ],
)
def test_file_format_variants_give_same_values(tmp_path, text):
    (path := tmp_path / "data.csv").write_text(text, "utf-8")
    assert read_values(path) == read_values(str(path)) == [["3/2", "1200"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x\n1\nNA\n", "line 3.*missing"),
        ("NA\n1\n", "line 1.*missing"),
        ("id,x\n1,\n2,5\n", "line 2.*missing"),
        ("x\n1\nabout 2\n", "line 3.*not a number"),
        ("id;x\n1;1,234\n2;2,500\n", "line 2.*decimals or thousands"),
        ("a,b\n1,2\n3,4\n", "'a', 'b' with --column"),
        ("id,x\n1,2\n2,3\nTotal,5\n", "line 4.*summarizes"),
    ],
)
def test_ambiguous_file_error_has_line_number(tmp_path, text, message):
    (path := tmp_path / "data.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_values(path)


def test_column_is_selected_by_heading_or_number(tmp_path):
    (path := tmp_path / "data.csv").write_text("Age (y),Height\n1,2\n3,4\n", "utf-8")
    assert read_values(path, x="height") == read_values(path, x="2") == [["2", "4"]]


@pytest.mark.parametrize("text", ["name,price\nA,$120.50\nB,$3\n", "name;price\nA;120,50 €\nB;3 €\n", "$120.50\n$3\n"])
def test_common_currency_symbol_is_removed(tmp_path, text):
    (path := tmp_path / "data.csv").write_text(text, "utf-8")
    assert read_values(path) == [["241/2", "3"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("row,price\n1,$120.50\n2,$3\n", "with --column"),
        ("row,weight\n1,12 kg\n2,3 kg\n", "with --column"),
        ("id,outcome\n1041,yes\n1043,no\n", "with --column"),
        ("X,price\n1,$120.50\n2,$3\n", "may be row numbers"),
        ("Ada,1.5\nBo,2.5\n", "may be an observation"),
        ("x\n$3\n€4\n", "line 2.*not a number"),
        ("group,x\na,1\na,2\nSubtotal (a),3\nb,1\nb,1\nb,7\n", "line 4.*summarizes"),
        ("id,x\n1,1\n2,2\nGesamt,3\n", "line 4.*total"),
        ("id,x\n1,1\n2,2\n,3\n", "line 4.*total"),
        ("x\n1\n2\n\n3\n", "line 5.*total"),
        ("x\n1.5\n2.25\n3.75\n", "line 4.*total"),
        ("x\n1\n0\n1\n1\n1\n4\n", "line 7.*total"),
    ],
)
def test_row_identifiers_and_totals_are_rejected(tmp_path, text, message):
    (path := tmp_path / "data.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_values(path)


@pytest.mark.parametrize("cells", [["1", "2", "3"], ["1", "0", "0", "1"], ["0", "0", "0"]])
def test_coincidental_sum_is_an_observation(tmp_path, cells):
    (path := tmp_path / "data.csv").write_text("\n".join(["x", *cells]), "utf-8")
    assert read_values(path) == [cells]
