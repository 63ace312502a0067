import pytest

from bayes_sym.io.files import read_text, read_text_any_encoding
from bayes_sym.runtime.errors import InputError


def test_read_text_strips_byte_order_mark(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffθ".encode())
    assert read_text(tmp_path / "a") == "θ"


def test_read_errors_name_path_and_cause(tmp_path):
    (tmp_path / "b").write_bytes(b"x\n\xe9\0")
    with pytest.raises(InputError, match="line 2 is not UTF-8"):
        read_text(tmp_path / "b")
    with pytest.raises(InputError, match="not a text file"):
        read_text_any_encoding(tmp_path / "b")
    with pytest.raises(InputError, match="cannot read .*absent: No such file"):
        read_text(tmp_path / "absent")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_text_any_encoding_decodes_spreadsheet_encodings(tmp_path, encoding):
    (tmp_path / "a").write_bytes("José’s\r\nx²\r".encode(encoding))
    assert read_text_any_encoding(tmp_path / "a") == "José’s\nx²\n"
