"""Each platform's export, written as CSV text."""

# ruff: noqa: E501

import csv
import io

import pytest

from bayes_sym import InputError, grade
from bayes_sym.grading.lms.canvas import format_gradebook_csv
from bayes_sym.grading.lms.rich_text import decode_html_response

ASSIGNMENT = """
[[problem]]
id = "mle"
question = "Estimate the bias"
answer = 'x/n'
assume = ["n, x integer", "0 < x < n"]
[[problem]]
id = "var"
question = "Give the variance"
answer = 'sigma^2/n'
assume = ["sigma, n > 0"]
"""
A, B = "a@example.edu", "b@example.edu"
CANVAS_PREFIX = "name,id,section,section_id,submitted,attempt"
MOODLE_PREFIX = "Last name,First name,Email address,Status,Grade/2.00"

# In each export the first student has both answers correct, and the second has one incorrect and one blank.
EXPORTS = {
    ("Canvas", "classic", "1", "2"): rf"""{CANVAS_PREFIX},70: Read this,0.0,72: Give the variance,1.0,71: Estimate the bias,1.0,score
Ann,1,A,9,2026-10-05 14:09:00 UTC,2,,,[LaTeX: \sigma^2] (/equation_images/(s)?scale=1)/(n),0,x/n,0,0
Ann,1,A,9,2026-10-05 14:02:00 UTC,1,,,1,0,n/x,0,0
Ben,2,A,9,2026-10-05 14:02:00 UTC,1,,,,0,n/x,0,0""",
    ("Canvas", "new quizzes", "1", "2"): r"""Name,ID,Submitted,Attempt,ItemID,ItemType,One,EarnedPoints,Status,ItemID,ItemType,Two,EarnedPoints,Status
Ann,1,2026-10-05 14:09,1,5,essay,<p><img data-equation-content='\frac{x}{n}'></p>,0,Graded,6,essay,&sigma;<sup>2</sup>/n,0,Graded
Ben,2,2026-10-05 14:09,1,5,essay,<p>n/x</p>,0,Graded,6,essay,<p>&nbsp;</p>,0,Graded""",
    ("Moodle", "random questions", A, B): f"""{MOODLE_PREFIX},Question 1,Response 1,Question 2,Response 2
L,Ann,{A},Finished,0,Estimate the bias.,'=_x_/_n_,Give the variance.,sigma^2/n
L,Ann,{A},In progress,-,Estimate the bias.,-,Give the variance.,-
M,Ben,{B},Finished,0,Give the variance.,-,Estimate the bias.,n/x""",
    ("Moodle", "all tries", A, B): f"""Nom,Prénom,Adresse de courriel,État,"Note/2,00",Réponse 2,Réponse 1
L,Ann,{A},,,sigma^2/n,n/x
L,Ann,,Terminée,1,-,x/n
L,Ann,{A},En cours,-,1,1
L,Ann,{B},,,-,1
,,,Terminée,0,-,n/x""",
    ("Moodle", "translated", A, B): f"""Apellido,Nombre,Correo,Estado,Comenzado,Finalizado,Tiempo,Pregunta 1,Respuesta 1,Pregunta 2,Respuesta 2
L,Ann,{A},Finalizado,9 de marzo de 2026 09:10,9 de marzo de 2026 09:20,10 min,Halla el EMV,x/n,Halla la varianza,sigma^2/n
L,Ann,{A},Nunca presentó,10 de marzo de 2026 09:10,-,-,Halla el EMV,n,Halla la varianza,-
M,Ben,{B},Finalizado,9 de marzo de 2026 09:10,9 de marzo de 2026 09:20,10 min,Halla el EMV,n/x,Halla la varianza,-""",
    ("Blackboard", "random order", "a", "b"): """Username,Last Name,Question ID 1,Question 1,Answer 1,Question ID 2,Question 2,Answer 2
a,L,Question ID 1,<p>Estimate the bias</p>,<p>x/n</p>,Question ID 2,<p>Give the variance</p>,sigma^2/n
b,M,Question ID 1,<p>Give the variance</p>,<Unanswered>,Question ID 2,<p>Estimate the bias</p>,n/x""",
    ("Microsoft Forms", "quiz", A, B): f"""ID,Startzeit,Fertigstellungszeit,E-Mail,Name,Gesamtpunktzahl,Eins,Punkte – Eins,Zwei,Punkte – Zwei
1,27.7.26 10:00:00,27.7.26 10:10:00,{A},Ann,0,1,0,1,0
2,27.7.26 11:00:00,27.7.26 11:10:00,{B},Ben,0,n/x,0,,0
3,27.7.26 12:00:00,27.7.26 12:10:00,{A},Ann,0,x/n,0,sigma^2/n,0""",
    ("Microsoft Forms", "anonymous", "7", "8"): """ID,Start time,Completion time,Email,Name,Last modified time,Your student ID,One,Two
1,7/27/26 10:00:00,7/27/26 10:10:00,anonymous,,,7,x/n,sigma^2/n
2,7/27/26 11:00:00,7/27/26 11:10:00,anonymous,,,8,n/x,""",
    ("Google Forms", "translated", A, B): f"""Horodateur,Adresse e-mail,Résultat,Un,Un [Note],Un [Commentaires],Deux,Deux [Note]
05/10/2026 14:02:11,{A},0 / 2,n/x,-- / 1,,3,-- / 1
05/10/2026 14:03:11,{B},0 / 2,n/x,-- / 1,,,-- / 1
05/10/2026 14:04:11,{A.upper()},0 / 2,x/n,-- / 1,,σ²/n,-- / 1""",
}  # fmt: skip


@pytest.fixture
def grade_export(tmp_path):
    def grade_export(text, assignment=ASSIGNMENT, separator=","):
        (tmp_path / "key.toml").write_text(assignment, "utf-8")
        with (tmp_path / "class.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows(csv.reader(io.StringIO(text)))
        return grade(tmp_path / "key.toml", tmp_path / "class.csv")

    return grade_export


def get_marks(grades):
    return {script.student.id: [score.mark for score in script.scores] for script in grades.scripts}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("case", EXPORTS, ids=lambda case: " ".join(case[:2]))
def test_export_is_detected_and_marked(case, separator, grade_export):
    platform, _, first_id, second_id = case
    grades = grade_export(EXPORTS[case], separator=separator)
    assert grades.platform == platform
    assert get_marks(grades) == {first_id: ["correct", "correct"], second_id: ["incorrect", "blank"]}


@pytest.mark.parametrize("replacement", ["# question", "column = 7 #"])
def test_random_questions_require_question_text(replacement, grade_export):
    with pytest.raises(InputError, match="the questions differ between students"):
        grade_export(EXPORTS["Moodle", "random questions", A, B], ASSIGNMENT.replace("question", replacement))


def test_unmatched_random_question_is_sent_to_review(grade_export):
    text = f"""{MOODLE_PREFIX},Question 1,Response 1,Question 2,Response 2
L,Ann,{A},Finished,0,Estimate the bias,x/n,Give the variance,sigma^2/n
M,Ben,{B},Finished,0,Estimate the bias,x/n,Give the mean,mu"""
    assert get_marks(grade_export(text)) == {A: ["correct", "correct"], B: ["correct", "undecided"]}


def test_undrawn_question_is_excluded_from_points_possible(grade_export):
    grades = grade_export(f"""{CANVAS_PREFIX},72: Give the variance,1.0,71: Estimate the bias,1.0
Ann,1,A,9,2026-10-05 14:09:00 UTC,1,sigma^2/n,0,,
Ben,2,A,9,2026-10-05 14:09:00 UTC,1,,,x/n,0""")
    assert [(script.total, script.max_points) for script in grades.scripts] == [(1, 1), (1, 1)]
    assert "Points Possible,,,,,1\r\n" in format_gradebook_csv(grades)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("n=>10,x=>3,0.3", "correct"), ("n=>10,x=>3,0.4", "undecided"), ("n=>10,x=>3,", "blank"), ("xn-1", "undecided")],
)
def test_canvas_formula_and_flattened_cells(cell, expected, grade_export):
    text = f'{CANVAS_PREFIX},71: One,1.0,72: Two,1.0\nAnn,1,A,9,2026-10-05 14:09:00 UTC,1,"{cell}",0,,0'
    assert get_marks(grade_export(text))["1"][0] == expected


def test_canvas_blanks_share_one_question(grade_export):
    assignment = ASSIGNMENT.replace('"Estimate the bias"', '"Both"\nblank = 1')
    assignment = assignment.replace('"Give the variance"', '"Both"\nblank = 2')
    text = rf'{CANVAS_PREFIX},71: Both,2.0{chr(10)}Ann,1,A,9,2026-10-05 14:09:00 UTC,1,"min(x\,n)/n,sigma^2/n",0'
    assert get_marks(grade_export(text, assignment)) == {"1": ["correct", "correct"]}


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("a<b, c>d", "a<b, c>d"),
        ("<p>0 &lt; x</p><p>e<sup>-x<sub>1</sub></sup><br>y\nz</p>", "0 < x\ne^{-x_{1}}\ny z"),
    ],
)
def test_html_is_converted_to_text(cell, expected):
    assert decode_html_response(cell).text == expected


@pytest.mark.parametrize("cell", ["<p><s>x/n</s></p>", "<p>x/n <img src='work.png'></p>"])
def test_html_without_textual_form_is_sent_to_review(cell, grade_export):
    text = f"Username,Question ID 1,Answer 1,Question ID 2,Answer 2\na,1,{cell},2,sigma^2/n"
    assert get_marks(grade_export(text)) == {"a": ["undecided", "correct"]}


def test_moodle_namesakes_are_distinguished_by_translated_id(grade_export):
    grades = grade_export("""Nachname,Vorname,ID-Nummer,Status,Bewertung/2,Antwort 1,Antwort 2
Wang,Wei,17,Beendet,0,x/n,-
Wang,Wei,18,Beendet,0,n/x,-""")
    assert get_marks(grades) == {"17": ["correct", "blank"], "18": ["incorrect", "blank"]}


def test_form_titles_with_numbers_are_not_moodle_headings(grade_export):
    grades = grade_export(f"Timestamp,Email,Is it x/2,Part 2\n1/2/2026 9:00,{A},x/n,sigma^2/n")
    assert (grades.platform, get_marks(grades)) == ("Google Forms", {A: ["correct", "correct"]})


def test_rearranged_microsoft_forms_export_is_rejected(grade_export):
    with pytest.raises(InputError, match="were rearranged"):
        grade_export(f"Email,ID,mle,var,Start time,Completion time\n{A},1,x/n,1,,\n{A},2,x/n,2,,")
