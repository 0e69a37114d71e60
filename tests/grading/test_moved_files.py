"""Data is found under the path that it had on Colab."""


def test_a_value_worked_out_from_a_colab_path_is_right(small):
    answers = {"size": "size = len(open('data/words.txt').read())"}
    checks = "def test_size(student): assert student.size == 5"
    hw = small(answers, checks, files={"data/words.txt": "hello"})

    assert not hw.lost(size="size = len(open('/content/hw/data/words.txt').read())")
    assert hw.lost(size="size = len(open('/content/hw/data/other.txt').read())") == {"size"}
