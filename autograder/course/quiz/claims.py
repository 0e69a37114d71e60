"""Concept questions, drawn from a pool of claims."""

from autograder.course.quiz.draw import Draw
from autograder.course.quiz.questions import Choice

MOST_OPTIONS = 4


def which_apply(draw: Draw, prompt: str, *pool: tuple[str, ...]) -> Choice:
    """Each entry of the pool is an option that applies, its twin that does not, and the reason.

    A second reason, if there is one, is the twin's.
    A student sees only one of two twins, so no option settles another.
    """
    drawn = draw.sample(pool, min(len(pool), MOST_OPTIONS))
    count = draw.integer(1, max(len(drawn) - 1, 1))
    right = [(option, reasons[0]) for option, _, *reasons in drawn[:count]]
    wrong = [(twin, reasons[-1]) for _, twin, *reasons in drawn[count:]]
    verdicts = [("Yes", *each) for each in right] + [("No", *each) for each in wrong]
    return Choice(
        prompt=prompt,
        answer=[option for option, _ in right],
        wrong=wrong,
        worked="\n".join(f"- *{option}* **{word}.** {why}" for word, option, why in verdicts),
    )
