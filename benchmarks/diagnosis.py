"""Switch the known mistakes off, and see what cause or line each of them is given."""

import argparse
from collections import Counter

from common import COURSE

from autograder.course import samples
from autograder.grading.explaining import results_of, with_lines
from autograder.grading.public_checks import with_sample
from autograder.grading.scoring import Scorer
from autograder.grading.suite import load_suite
from autograder.sandbox.host import Sandbox


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="print each mistake and its causes")
    listing = parser.parse_args().list
    counts: Counter[str] = Counter()
    with Sandbox(COURSE) as sandbox:
        for assignment in COURSE.notebook_assignments():
            suite = load_suite(sandbox, assignment)
            for question in suite.public.questions.values():
                question.mistakes = []
            for sample in samples.mistakes(assignment):
                program = with_sample(suite.reference.program, sample)
                with suite.session(program) as session:
                    scorer = Scorer(suite, program, session)
                    scorer.score_all()
                    results = results_of(suite, program, session, scorer)
                    results = with_lines(suite, program, session, scorer, results)
                report = next(each.report for each in results if each.id == sample.question)
                told = "a line" if report.listing else "a cause" if report.causes else ""
                counts[told or "an example only"] += 1
                if listing:
                    said = " ".join([f"[{c.id}] {c.hint}" for c in report.causes] + report.notes)
                    print(f"{sample.question}.{sample.id}: {said}")
    for what, count in counts.most_common():
        print(f"{count} of {counts.total()} mistakes ({count / counts.total():.0%}) get {what}")


if __name__ == "__main__":
    main()
