import pytest
from mesostruct.cli import main
from mesostruct.reproduce import STUDIES


@pytest.mark.parametrize("study", STUDIES)
def test_reproduce_prints_tables_and_saves_figures(study, tmp_path, capsys):
    assert main(["reproduce", study, "--quick", "--out", str(tmp_path)]) == 0
    assert len(capsys.readouterr().out.splitlines()) > 6
    assert len(list(tmp_path.glob(f"{study}_*.png"))) >= 1


def test_an_error_is_one_line(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["reproduce", "shapes", "--out", str(tmp_path / "file")]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
