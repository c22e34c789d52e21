"""The figures hold when people work as they really do. `benchmarks.habits` counts how often."""

import numpy as np
import polars as pl
import pytest

import fewlabel as fl
from fewlabel import workflows

N = 1_500


def covers(interval, truth):
    return interval.low <= truth <= interval.high


def codes(result):
    return {warning.code for warning in result.warnings}


def table_of(seed=0, n=N, share=0.5, gap=2.0, center=0.0):
    """Two normal classes that lie `gap` apart in `x0`, with a blank `y` and the `truth`."""
    rng = np.random.default_rng(seed)
    is_yes, X = rng.random(n) < share, rng.normal(center, size=(n, 4))
    X[:, 0] += gap * is_yes
    columns = {f"x{j}": column for j, column in enumerate(X.round(3).T)}
    truth = np.where(is_yes, "yes", "no")
    return pl.DataFrame(columns).with_columns(y=pl.lit(None, pl.String), truth=pl.Series(truth))


def labeled(table, rows):
    is_answered = pl.int_range(pl.len()).is_in(np.asarray(rows).tolist())
    return table.with_columns(y=pl.when(is_answered).then("truth").otherwise("y"))


def asked(table):
    return table["y_ask"].is_in(["start", "uncertain", "random"]).arg_true().to_numpy()


def fill(table, **options):
    return fl.fill(table, "y", ignore=["truth"], jobs=1, **options)


def draw(table, n):
    return workflows.start(table, "y", ignore=["truth"], ask=n, ask_random=True, jobs=1).table


def accuracy_of(result):
    blanks = result.table.filter(pl.col("y").is_null())
    return (blanks["y_filled"] == blanks["truth"]).mean()


def scattered(n, n_rows=N):
    return np.random.default_rng(0).permutation(n_rows)[:n]


def test_identical_rows_are_drawn_as_often_as_any_others():
    distinct = table_of(n=N // 2)
    copies = distinct.filter(truth="no")[[0] * (N // 2)]
    table = draw(pl.concat([distinct, copies])[scattered(N)], 200)
    assert (table[asked(table)]["x1"] == copies["x1"][0]).mean() == pytest.approx(0.5, abs=0.1)
    share = fill(labeled(table, asked(table))).totals["yes"]
    assert covers(share, (table["truth"] == "yes").mean())


def test_rows_that_were_passed_over_stay_on_record_and_may_be_hard():
    table = draw(table_of(), 200)
    rows = asked(table)
    by_ease = rows[np.argsort(np.abs(table["x0"].to_numpy()[rows] - 1))]
    result = fill(labeled(table, by_ease[50:]))
    later = fill(result.table.sort("x2"))
    for found in (result, later):
        assert found.skipped == (found.table["y_picked"] == "skipped").sum() >= 45
        assert covers(found.accuracy, accuracy_of(found))
        assert found.accuracy.high - found.accuracy.low < 0.4
    assert fill(labeled(result.table, by_ease[:50])).skipped == 0


def test_sorting_by_the_label_does_not_hide_the_rows_that_were_passed_over():
    table = draw(table_of(), 200)
    answered = labeled(table, asked(table)[np.arange(200) % 5 > 0])
    assert fill(answered.sort("y", nulls_last=True, maintain_order=True)).skipped == 40


def test_the_forecast_allows_for_skipped_rows():
    table = draw(table_of(), 200)
    result = fill(labeled(table, asked(table)[np.arange(200) % 5 > 0]))
    assert result.outlook.high - result.outlook.low > 0.2


def test_rows_that_were_not_reached_yet_cost_nothing():
    table = draw(table_of(), 200)
    result = fill(labeled(table, asked(table)[:100]))
    assert (result.skipped, result.scored_at_random) == (0, 100)
    assert result.accuracy.high - result.accuracy.low < 0.18


def test_a_skip_in_python_is_on_record_too():
    table = table_of()
    learner, truth = fl.ActiveLearner(table.select("^x.$"), n_jobs=1), table["truth"].to_numpy()
    rows = learner.ask(100, random_only=True).rows
    learner.answer(rows[:80], truth[rows[:80]])
    before = learner.update().accuracy_
    learner.answer(rows[80:], None)
    after = learner.update().accuracy_
    assert after.low < before.low - 0.1
    assert not np.isin(learner.ask(50).rows, rows).any()


def test_the_first_rows_of_a_sorted_file_are_no_sample_until_random_ones_are_labeled():
    first = fill(labeled(table_of().sort("x0"), range(300)), ask=40, ask_random=True)
    assert (first.accuracy, first.totals, "order" in codes(first)) == (None, None, True)
    shuffled = fill(first.table[scattered(N)], ask=40, ask_random=True)
    assert shuffled.accuracy is None
    result = fill(labeled(shuffled.table, asked(shuffled.table)))
    assert covers(result.accuracy, accuracy_of(result))
    assert covers(result.totals["yes"], (result.table["truth"] == "yes").mean())


def test_the_order_is_assessed_in_a_file_that_has_no_record_of_it():
    filled = fill(labeled(table_of().sort("x0"), range(300)), ask=0).table
    assert "order" in codes(fill(filled.drop("y_worth")))


def test_the_first_rows_of_a_shuffled_file_are_a_sample():
    table, order = labeled(table_of(), range(150)), scattered(N)
    first, anywhere = fill(table), fill(table[order])
    assert "order" not in codes(first)
    widths = [result.accuracy.high - result.accuracy.low for result in (first, anywhere)]
    assert widths[0] == pytest.approx(widths[1], rel=0.1)


def test_appended_rows_get_no_figure_in_any_run_until_some_are_drawn():
    filled = fill(labeled(table_of(), scattered(150)), ask=0).table
    grown = pl.concat([filled, table_of(1, 500, gap=0)], how="diagonal")
    first = fill(grown, ask=0)
    mistyped = first.table["y_cohort"].cast(pl.String).scatter(0, "20240105")
    second = fill(first.table.select(mistyped, pl.exclude("y_cohort")).sort("x3"), ask=40)
    for result in (first, second):
        assert (result.accuracy, result.totals, "new_rows" in codes(result)) == (None, None, True)
    result = fill(labeled(second.table, asked(second.table)))
    assert covers(result.accuracy, accuracy_of(result))


def test_a_column_of_the_user_that_is_named_like_our_cohorts_stays_theirs():
    table = labeled(table_of(), scattered(100)).with_columns(y_cohort=1 + pl.int_range(N) % 3)
    result = fill(fill(table).table)
    assert "y_cohort" in result.columns
    assert result.table["y_cohort"].equals(table["y_cohort"])


def test_a_few_appended_rows_only_widen_the_interval():
    before = fill(labeled(table_of(), scattered(150)), ask=0)
    after = fill(pl.concat([before.table, table_of(1, 40)], how="diagonal"))
    assert "new_rows" in codes(after)
    assert before.accuracy.low - 0.06 < after.accuracy.low < before.accuracy.low


def test_evaluate_weighs_the_labels_of_our_own_loop():
    table = labeled(table_of(), scattered(30))
    for _ in range(3):
        table = fill(table, ask=60).table
        table = labeled(table, asked(table))
    table = table.with_columns(
        rule=pl.when(pl.col("x0") > 1).then(pl.lit("yes")).otherwise(pl.lit("no"))
    )
    is_right = table["rule"] == table["truth"]
    assert is_right.filter(table["y"].is_not_null()).mean() < is_right.mean() - 0.08
    assert covers(workflows.evaluate(table, "y", predicted="rule").scores.accuracy, is_right.mean())


def test_evaluate_takes_a_test_set_that_the_user_drew_from_our_output():
    table = fill(labeled(table_of(), scattered(100))).table
    rows = scattered(300)[100:]
    result = workflows.evaluate(labeled(table, rows), "y", predicted="y_filled")
    is_right = (table["y_filled"] == table["truth"]).gather(rows)
    assert result.scores.accuracy.estimate == pytest.approx(is_right.mean())
    assert "own_sample" in codes(result)


def test_our_own_questions_about_a_rare_class_raise_no_false_alarm():
    table = labeled(table_of(share=0.03, gap=4), scattered(60))
    for _ in range(4):
        table = (result := fill(table)).table
        table = labeled(table, asked(table))
        assert "shift" not in codes(result)
        recalls = {score.name: score.recall for score in result.scores.per_class}
        assert recalls.get("yes") is None or recalls["yes"].high > 0.7


def test_labels_on_top_of_a_random_sample_do_not_make_it_say_less():
    before = fill(labeled(table_of(), scattered(300)), ask=0)
    hits = (before.table["x0"] > 2.5).arg_true()
    after = fill(labeled(before.table, hits))
    assert covers(after.accuracy, accuracy_of(after))
    widths = [result.accuracy.high - result.accuracy.low for result in (before, after)]
    assert widths[1] < 1.2 * widths[0]


def test_a_few_blanks_among_many_classes_keep_their_confidence():
    rng = np.random.default_rng(0)
    truth = np.arange(625) % 60
    X = 1.5 * rng.normal(size=(60, 12))[truth] + rng.normal(size=(625, 12))
    y = np.where(np.arange(625) < 600, truth, -1)
    model = fl.AutoClassifier(n_jobs=1).fit(X, y)
    accuracy = np.mean(model.transduction_[600:] == truth[600:])
    assert model.label_distributions_[600:].max(axis=1).mean() == pytest.approx(accuracy, abs=0.15)
    assert covers(model.accuracy_, accuracy)


def test_flawless_predictions_leave_room_for_doubt():
    table = pl.DataFrame({"y": [*"abc"] * 12, "guess": [*"abc"] * 12})
    f1 = workflows.evaluate(table, "y", predicted="guess").scores.macro_f1
    assert (f1.estimate, f1.high) == (1, 1)
    assert f1.low == pytest.approx(0.025 ** (1 / 36), abs=0.04)  # Clopper and Pearson's


def test_the_totals_of_a_full_column_are_called_counts():
    result = fill(labeled(table_of(n=200), range(200)))
    assert result.totals_are_counts
    assert result.total_counts["yes"].estimate == (result.table["y"] == "yes").sum()
    assert not fill(labeled(table_of(n=200), scattered(100, 200))).totals_are_counts


def test_the_score_of_a_blind_guess_is_an_estimate_for_the_blanks():
    table = table_of(share=0.13, gap=4)
    few_yes, few_no = (
        (table["truth"] == name).arg_true()[:n] for name, n in (("yes", 10), ("no", 30))
    )
    result = fill(labeled(table, [*few_yes, *few_no])[scattered(N)])
    assert covers(result.scores.commonest_accuracy, 0.87)
