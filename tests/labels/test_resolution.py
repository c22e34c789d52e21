"""Where a label came from, by replaying small records."""

import numpy as np
import pytest

from fewlabel.labels.record import Annotation, Annotator, Draw, LabelRecord, Origin
from fewlabel.labels.resolution import resolve


def cells(*values):
    return np.array(values, dtype=object)


def origins(record):
    return [Origin(origin).name.lower() for origin in resolve(record).origins]


@pytest.mark.parametrize(
    ("word", "label", "new_label", "source", "expected"),
    [
        (None, None, "guess", Annotator.PERSON, "accepted"),
        (None, None, "other", Annotator.PERSON, "corrected"),
        ("random", None, "guess", Annotator.PERSON, "random"),
        ("skipped", None, "other", Annotator.PERSON, "random"),
        ("uncertain", None, "guess", Annotator.PERSON, "uncertain"),
        ("random", "old", "guess", Annotator.PERSON, "random"),
        ("random", "old", None, Annotator.PERSON, "skipped"),
        ("accepted", "guess", "other", Annotator.PERSON, "corrected"),
        (None, "old", "other", Annotator.PERSON, "given"),
        ("random", "old", "guess", Annotator.BULK, "accepted"),
        (None, "old", "other", Annotator.BULK, "corrected"),
        ("random", "old", "old", Annotator.BULK, "random"),
    ],
)
def test_the_origin_of_a_row_after_one_more_answer(word, label, new_label, source, expected):
    answer = Annotation(np.array([0]), cells(new_label), source, guesses=cells("guess"))
    record = LabelRecord.of(cells(label), cells(word)).append(answer)
    assert (origins(record), resolve(record).values.tolist()) == ([expected], [new_label])


def test_a_row_that_was_asked_for_its_features_never_becomes_random():
    row = np.array([0])
    events = Draw(Origin.UNCERTAIN, row), Draw(Origin.RANDOM, row), Annotation(row, cells("a"))
    assert origins(LabelRecord.of(cells(None)).append(*events)) == ["uncertain"]


def test_guesses_pasted_over_a_block_do_not_answer_the_random_rows_in_it():
    rows, guesses = np.arange(40), np.full(40, "a", dtype=object)
    events = Draw(Origin.RANDOM, rows[:5]), Annotation(rows, guesses, guesses=guesses)
    assert set(origins(LabelRecord.of(np.full(40, None)).append(*events))) == {"accepted"}


@pytest.mark.parametrize("seed", range(20))
def test_the_words_of_any_record_store_its_labels_and_its_sample(seed):
    rng, record = np.random.default_rng(seed), LabelRecord.of(cells(*"abab", *[None] * 26))
    for _ in range(8):
        rows = rng.permutation(30)[:6]
        blanks = rows[np.equal(resolve(record).values[rows], None)]
        strategy = rng.choice([Origin.RANDOM, Origin.UNCERTAIN, Origin.START])
        answers = rng.choice(cells("a", "b", None), 3)
        record = record.append(Draw(Origin(strategy), blanks), Annotation(rows[2:5], answers))
    found = resolve(record)
    again = resolve(LabelRecord.of(found.values, found.words))
    assert again.values.tolist() == found.values.tolist()
    assert again.words.tolist() == found.words.tolist()
