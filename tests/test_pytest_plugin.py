from xml.etree import ElementTree

import pytest

OPTIONS = ("-p", "no:hypothesispytest")  # it is slow to load


@pytest.fixture
def project(pytester, derivation_file):
    (pytester.path / "squares.py").write_text(derivation_file.read_text())
    return lambda *arguments: pytester.runpytest_subprocess(*OPTIONS, *arguments)


@pytest.mark.slow
def test_each_derivation_is_a_test_and_a_failure_explains_itself(project, pytester):
    project("--junitxml=results.xml").assert_outcomes(passed=1, failed=1)
    right, wrong = ElementTree.parse(pytester.path / "results.xml").iter("testcase")
    assert (right.get("name"), wrong.get("name")) == ("right", "wrong")
    assert "(a + 1)^2 = a^2 + 1" in wrong.find("failure").text
    assert "a = 1" in wrong.find("failure").text


@pytest.mark.slow
def test_a_derivation_is_selected_by_its_id(project):
    project("squares.py", "-k", "right", "-m", "derivation", "--strict-markers").assert_outcomes(passed=1, deselected=1)


@pytest.mark.slow
def test_a_broken_file_is_an_error_with_its_line(project, pytester):
    pytester.makepyfile(broken="from bayes_sym import derivation\n@derivation('a')\ndef a(d)")
    result = project()
    result.assert_outcomes(errors=1)
    assert "broken.py:3" in result.stdout.str()


@pytest.mark.slow
def test_an_unrelated_project_loads_no_engine_and_runs_no_script(pytester):
    pytester.makepyfile(
        script="# bayes_sym's derivation(...) is only mentioned\nraise SystemExit('this was run')",
        test_light="""
            import sys
            def test_light():
                assert not {"flint", "sympy", "jinja2", "bayes_sym.parsing"} & set(sys.modules)
        """,
    )
    pytester.makefile(".md", notes="$$1 + 1 = 3$$")
    pytester.runpytest_subprocess(*OPTIONS).assert_outcomes(passed=1)


@pytest.mark.slow
def test_audit_documents_matches_a_recursive_pattern_at_every_depth(pytester):
    pytester.makepyprojecttoml('[tool.pytest.ini_options]\naudit_documents = ["notes/**/*.md"]')
    names = ("notes/top", "notes/week/middle", "notes/week/day/deep", "other/ignored")
    pytester.makefile(".md", **dict.fromkeys(names, "$$(a+b)^2 = a^2 + 2ab + b^2$$"))
    pytester.runpytest_subprocess(*OPTIONS).assert_outcomes(passed=3)


def test_a_baseline_hides_known_findings(pytester):
    from bayes_sym.cli import main

    pytester.makefile(".md", notes="$$(a + 1)^2 = a^2 + 1$$")
    pytester.runpytest("--audit-documents").assert_outcomes(failed=1)
    main(["audit", "notes.md", "--write-baseline", "known.json"])
    pytester.runpytest("--audit-documents", "-o", "audit_baseline=known.json").assert_outcomes(passed=1)
