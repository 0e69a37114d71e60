"""A small assignment with four questions that are marked by hand, and ways to fill it in."""

import base64
import io
import json

from PIL import Image

from autograder.authoring.handout import handout_text
from autograder.course.layout import load_course
from autograder.demo.notebooks import as_bytes
from classkit.reading.written import CODE_PLACEHOLDER, PLACEHOLDER
from tests.desk import write_tree

COURSE = """\
title: Test course
seed: 1
assignments:
  hw:
    title: Homework one
    questions: {double: 10}
    written: {why_scale: 6, my_plot: 4, written: 2, hours: 0}
"""
SOLUTION = """\
# %% [markdown]
# ## Scaling ({points:why_scale} points)
#
# Why scale the features? Choose one, and say why:
#
# It is faster.
# It is safer.
#
# $$
# z = (x - m) / s
# $$

# %% [markdown]
# ### Written answer: why_scale
#
# BEGIN SOLUTION
# One rate $\\eta$ serves all.
#
# Rubric:
# - (4) Names the rate $\\eta$.
# - (2) Says what goes wrong.
# END SOLUTION

# %%
def double(x):
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION

# %% [markdown]
# ## Plot the loss

# %% [markdown]
# ### Written answer: my_plot

# %%
losses = [3, 2, 1]
### BEGIN SOLUTION
plt.plot(losses)
### END SOLUTION

# %% [markdown]
# What did you learn from all this?

# %% [markdown]
# ### Written answer
#
# BEGIN SOLUTION
# Much.
# END SOLUTION

# %% [markdown]
# ## How long did it take?
#
# ### Written answer: hours

# %% [markdown]
# ## Hand in

# %%
print("The end")
"""


def make_assignment(folder, solution=SOLUTION, course=COURSE):
    write_tree(folder, {"course.yml": course, "solutions/hw/solution.py": solution})
    loaded = load_course(folder)
    assignment = loaded.assignment("hw")
    write_tree(folder, {"assignments/hw.ipynb": handout_text(assignment)})
    return assignment


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (40, 30), colour).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


def text(source, **more):
    return {"cell_type": "markdown", "metadata": {}, "source": source, **more}


def code(source, *outputs):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": list(outputs)}


def shown(forms):
    return {"output_type": "display_data", "data": forms, "metadata": {}}


def plot(colour):
    return shown({"image/png": png(colour) + "\n", "text/plain": ["<Figure size 640x480>"]})


def pasted(colour, name="image.png"):
    """As Jupyter and VS Code save it."""
    return text(f"![image.png](attachment:{name})", attachments={name: {"image/png": png(colour)}})


def pasted_in_colab(colour):
    return text(f"![image.png](data:image/png;base64,{png(colour)})")


def filled(assignment, first=(), last=(), **answers):
    """Text goes in the placeholder's place, and a list of cells goes under the heading's cell."""
    notebook, cells = json.loads(assignment.handout.read_text()), [*first]
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
        answer, source = answers.get(name, []), "".join(cell["source"])
        if isinstance(answer, str):
            source, answer = source.replace(PLACEHOLDER, answer), []
        is_replaced = answer and CODE_PLACEHOLDER in source
        cells += answer if is_replaced else [cell | {"source": source}, *answer]
    return notebook | {"cells": [*cells, *last]}


def filled_file(assignment, **answers):
    return as_bytes(filled(assignment, **answers))
