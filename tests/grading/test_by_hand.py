import json
from importlib import resources

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.rubrics import written_questions
from autograder.demo.notebooks import as_bytes, as_script
from autograder.errors import CourseError
from autograder.gradebook.attempts import digest
from autograder.grading.by_hand import answers_by_hand
from autograder.reports.notebook_view import cells_as_html, cells_as_text
from classkit.reading.cells import Unreadable, read_cells
from classkit.reading.written import CODE_PLACEHOLDER, status_lines, written_answers
from tests.handouts import (
    COURSE,
    SOLUTION,
    code,
    filled,
    make_assignment,
    pasted,
    pasted_in_colab,
    plot,
    shown,
    text,
)
from tests.support import FUZZ

ESSAY = "One rate has to serve every weight, so the widest feature sets it. " * 3


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    return make_assignment(tmp_path_factory.mktemp("course"))


def read(hw, notebook, name="hw.ipynb"):
    data = as_bytes(notebook) if name.endswith(".ipynb") else as_script(notebook).encode()
    handout = read_cells("hw.ipynb", hw.handout.read_bytes())
    return answers_by_hand(hw, read_cells(name, data), handout).answers


def key(hw, answer, question="why_scale", **more):
    return read(hw, filled(hw, **{question: answer}, **more))[question].key


def test_the_handout_hides_model_answers_and_rubrics(hw):
    handout = hw.handout.read_text()
    assert not any(word in handout for word in ("serves all", "Rubric", "plt.plot", "Much"))
    assert "Scaling (6 points)" in handout and CODE_PLACEHOLDER in handout
    questions = written_questions(hw)
    assert [len(question.rubric) for question in questions.values()] == [2, 0, 0, 0]
    assert questions["my_plot"].model_answer == "```python\nplt.plot(losses)\n```"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("answer: my_plot", "answer: my_plots", "no question for the heading"),
        ("### Written answer: hours", "Hours?", "must have the heading"),
        ("## Plot the loss", "### Written answer: hours", "'hours', so one"),
        ("(4) Names", "(5) Names", "'why_scale': the rubric adds up to 7"),
        ("- (2) Says", "- 2: Says", "write each item"),
        ("# Much.\n# END SOLUTION", "# Much.", "close each"),
        ("# ## Hand in", "# ## Hand in\n# BEGIN SOLUTION\n# Secret\n# END SOLUTION", "be under"),
    ],
)
def test_an_authors_slip_is_named(tmp_path, old, new, message):
    with pytest.raises(CourseError, match=message):
        make_assignment(tmp_path, SOLUTION.replace(old, new))


def test_a_question_that_course_yml_lacks_is_named(tmp_path):
    with pytest.raises(CourseError, match="no question for the heading `### Written answer: why_"):
        make_assignment(tmp_path, course=COURSE.replace("why_scale: 6, ", ""))


@pytest.mark.parametrize("name", ["hw.ipynb", "hw.py"])
def test_each_question_gets_the_cells_under_its_own_heading(hw, name):
    notebook = filled(hw, why_scale="One rate.", my_plot=[code("plt.plot(x)")], written="A lot.")
    answers = read(hw, notebook, name)
    assert {question: answer.text for question, answer in answers.items()} == {
        "why_scale": "One rate.",
        "my_plot": "```python\nplt.plot(x)\n```",
        "written": "A lot.",
        "hours": "",
    }


def test_the_blank_handout_is_blank_even_when_it_has_been_run(hw):
    notebook = filled(hw)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and "def " not in cell["source"]:
            cell["outputs"] = [plot("white")]
    assert {answer.key for answer in read(hw, notebook).values()} == {""}


def test_a_blank_is_blank_in_a_handout_with_older_rules(hw):
    rules = resources.files("autograder.authoring").joinpath("templates/rules.md").read_text()
    older = text(rules.splitlines()[0] + "\n\nEach call gets 9 seconds.")
    assert {answer.key for answer in read(hw, filled(hw, first=[older])).values()} == {""}


def test_an_answer_ends_at_the_next_question_though_its_cell_was_filled_in(hw):
    notebook = filled(hw, why_scale="One rate.")
    next(c for c in notebook["cells"] if "def " in c["source"])["source"] = "double = abs"
    assert read(hw, notebook)["why_scale"].text == "One rate."


def test_an_answer_may_reuse_an_earlier_title_or_name(hw):
    cells = [text("## Plot the loss\nIt falls."), code("double = 2", plot("red"))]
    answer = read(hw, filled(hw, my_plot=cells))["my_plot"]
    assert "It falls." in answer.text and "double = 2" in answer.text


def test_a_question_may_have_several_parts(tmp_path):
    part = "# END SOLUTION\n\n# %% [markdown]\n# And next?\n#\n# BEGIN SOLUTION\n# More.\n# END"
    hw = make_assignment(tmp_path, SOLUTION.replace("# Much.\n# END", f"# Much.\n{part}"))
    assert written_questions(hw)["written"].model_answer == "Much.\n\nMore."
    first, second = (
        read(hw, filled(hw, **{at: "Yes."}))["written"] for at in ("written", "written-2")
    )
    assert (first.text, second.text) == ("Yes.\n\nAnd next?", "And next?\n\nYes.")
    assert first.key != second.key and key(hw, [], "written") == ""


@pytest.mark.parametrize(
    ("heading", "question"),
    [
        ("### Written answer: why_scale: It helps.", "why_scale"),
        ("**Written answer: Why\\_Scale** It helps.", "why_scale"),
        ("## Written Answer: `why_scale`\nIt helps.", "why_scale"),
        ("### Written answer: It helps.", "written"),
    ],
)
def test_a_heading_may_be_retyped(hw, heading, question):
    assert read(hw, {"cells": [text(heading)]})[question].text == "It helps."


def test_an_answer_may_begin_with_a_word_that_is_an_id(hw):
    answers = read(hw, {"cells": [text("### Written answer: hours of work")]})
    assert answers["written"].text == "hours of work"


@pytest.mark.parametrize("quoted", ["", "It is faster.\n$$\n"])
def test_text_has_the_key_that_stored_marks_have(hw, quoted):
    answer = read(hw, filled(hw, why_scale=quoted + ESSAY))["why_scale"]
    assert (answer.key, answer.text) == (digest(ESSAY.split()), quoted + ESSAY.strip())


def test_answers_that_differ_in_anything_have_different_keys(hw):
    printing = {"output_type": "stream", "name": "stdout"}
    answers = [
        *([paste(colour)] for paste in (pasted, pasted_in_colab) for colour in ("red", "blue")),
        *([text("See my plot below"), code("draw()", plot(c))] for c in ("red", "blue")),
        *([code("print(x)", printing | {"text": [number]})] for number in "12"),
        *([code("table", shown({"text/html": f"<td>{n}", "text/plain": "t"}))] for n in "12"),
        *([code(f"if x:\n    a()\n{indent}b()")] for indent in ("", "    ")),
        *(f"```\nif x:\n    a()\n{indent}b()\n```" for indent in ("", "    ")),
        *("word " * 5_000 + end for end in ("yes", "no")),
        *("It is faster.", "It is safer.", "It is faster.\nI think.", "It is safer.\nI think."),
    ]
    keys = [key(hw, answer) for answer in answers]
    assert all(keys) and len(set(keys)) == len(answers)


def test_running_a_cell_again_keeps_the_key(hw):
    def run(count, address, *pieces):
        result = shown({"text/plain": f"<Line2D at 0x{address}>"}) | {"execution_count": count}
        streams = [{"output_type": "stream", "text": piece} for piece in pieces]
        return key(hw, [code("draw()", *streams, result, plot("red")) | {"id": address}])

    assert run(1, "7f3a2c1d9e50", "a\n", "b\n") == run(9, "7f0000000000", "a\nb\n")


@pytest.mark.parametrize(
    ("answer", "first"),
    [
        ("See my plot above.", []),
        ("As shown below:", []),
        ([code("# see the end of the notebook")], []),
        ("Siehe oben.", [code("draw()", plot("red"))]),
        (f"{ESSAY} The figure shows it.", [pasted("red")]),
        (f"{ESSAY} ![](loss.png)", []),
        ([], [pasted_in_colab("red")]),
    ],
)
def test_an_answer_that_points_elsewhere_is_the_whole_hand_in(hw, answer, first):
    assert key(hw, answer, first=first) is None


@pytest.mark.parametrize("answer", ["It falls below the chord.", f"{ESSAY} See the plot above."])
def test_an_answer_that_stands_alone_is_shared(hw, answer):
    assert key(hw, answer, my_plot=[code("draw()", plot("red"))]) == digest(answer.split())


def test_a_heading_that_lost_its_id_sends_both_questions_to_the_ta(hw):
    notebook = json.dumps(filled(hw, why_scale="One rate.", written="A lot."))
    answers = read(hw, json.loads(notebook.replace(": why_scale", "")))
    assert (answers["why_scale"].key, answers["written"].key) == (None, None)


def test_a_student_is_told_what_was_found(hw):
    handout = read_cells("hw.ipynb", hw.handout.read_bytes())
    cells = read_cells("hw.ipynb", as_bytes({"cells": filled(hw, why_scale="Yes")["cells"][:6]}))
    assert status_lines(written_answers(cells, handout, hw.settings.by_hand))[:3] == [
        "Written answer why_scale: found",
        "Written answer my_plot: blank",
        "Written answer: not found. Put it in the cells under the heading: Written answer",
    ]


WORDS = ["output_type", "stream", "error", "text", "data", "image/png", "text/html", "a", "\ud800"]
JUNK = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner),
    max_leaves=8,
)
PIECES = ["### Written answer", ": my_plot", "\n", "![](attachment:a)", "$", "<b>", "`", "x", " "]
CELL = st.fixed_dictionaries(
    {
        "cell_type": st.sampled_from(["code", "markdown", "raw"]),
        "source": st.lists(st.sampled_from(PIECES), max_size=6),
        "outputs": JUNK | st.lists(st.fixed_dictionaries({"data": JUNK}), max_size=2),
        "attachments": JUNK,
    }
)


@FUZZ
@given(st.lists(CELL, max_size=4))
def test_any_cells_are_read_and_shown(hw, cells):
    try:
        answers = read(hw, {"cells": cells})
    except Unreadable:
        return
    assert list(answers) == list(hw.settings.by_hand)
    assert all((answer.key == "") == (answer.text == "") for answer in answers.values())
    found = read_cells("hw.ipynb", as_bytes({"cells": cells}))
    assert (cells_as_html(found) + cells_as_text(found)[0]).encode()
