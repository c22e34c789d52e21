"""What is said about the commands: their options, labels and predictions."""

from fewlabel.messages.templates import Catalog, Plural

MESSAGES: Catalog = {
    "unchecked": (
        "Without a column of guesses, corrections typed over {filled!r} cannot be seen; if you "
        "made any, type them into {label!r}."
    ),
    "corrections_left": Plural(
        "{n:,} correction typed over {filled!r} stays only in {file}; run fill to keep it.",
        "{n:,} corrections typed over {filled!r} stay only in {file}; run fill to keep them.",
    ),
    "corrections": Plural(
        "Moved {n:,} correction typed over {filled!r} (row {rows:numbers}) into {label!r}.",
        "Moved {n:,} corrections typed over {filled!r} (rows {rows:numbers}) into {label!r}.",
    ),
    "accepted": Plural(
        "{n:,} label that was not asked for equals our guess, so it does not back the estimate.",
        "{n:,} labels equal our guesses and were not asked for, or look pasted, so they do not "
        "back the estimate.",
    ),
    "class_renamed": (
        "All {n_rows:,} guesses of one class were changed to {name!r} in {column!r}, which looks "
        "like a new name, not like corrections; undo that and rename the class in {label!r}, or "
        "copy the cells that you checked into {label!r}."
    ),
    "mass_change": (
        "{n_rows:,} cells of {column!r} no longer hold our guess, too many to be corrections; undo "
        "that, or copy the cells that you checked into {label!r}."
    ),
    "edited_questions": Plural(
        "{column!r} was typed over on {n:,} row ({rows:numbers}), and that stays only in {file}; "
        "type labels into {label!r} for them to count.",
        "{column!r} was typed over on {n:,} rows ({rows:numbers}), and that stays only in {file}; "
        "type labels into {label!r} for them to count.",
    ),
    "param_without_value": "`--param` {text!r} has no value; write it as key=value.",
    "bad_cluster_count": "`--clusters` is {n_clusters}; give a number from 2 to {most:,}.",
    "more_classes_than_clusters": (
        "The labels name {n_classes} classes; ask for that many clusters or more."
    ),
    "too_many_rows_to_agglomerate": (
        "agglomerative takes at most {most:,} rows, not {n_rows:,}; choose another `--method`."
    ),
    "weak_clusters": (
        "The classes are not natural clusters here: only {share:.0%} of hidden labels landed in "
        "their own; to predict the label, use fill."
    ),
    "method_lacks_task": "{method} does not do {task:phrase}; choose from {choices:list20}.",
    "auto_has_no_parameters": "auto has no parameters to set; choose a `--method` for `--param`.",
    "method_failed": "{method} failed ({cause:cause}).",
    "no_features": "{file} has no column to learn from; add columns that describe each row.",
    "blank_or_class": (
        "{column!r} has both empty cells and {word!r}, which may be a class; pass `--blank "
        '{word}` if it means no label, or `--blank ""` if it is a class.'
    ),
    "error_labels": Plural(
        "{n:,} cell of {column!r} holds an error ({errors:list}), and was read as blank.",
        "{n:,} cells of {column!r} hold an error ({errors:list}), and were read as blank.",
    ),
    "several_labels": (
        "{column!r} has {cell!r}, but a row takes one label; keep one in each such cell, or pass "
        "`--exact-labels` to make it a class of its own."
    ),
    "unclear_task": (
        "The labels in {column!r}, such as {labels:list3}, may be codes or amounts; pass `--task "
        "classification` or `--task regression`."
    ),
    "blank_words": (
        '{words:list} in {column!r} was read as blank; if it is a class, pass `--blank ""`.'
    ),
    "no_labels_yet": (
        "{column!r} has no labels yet; type a few, or use `--start` to learn which rows to label "
        "first."
    ),
    "words_among_numbers": (
        "{column!r} should be numbers, but has {words:list3}; fix those cells, name them with "
        "`--blank`, or pass `--task classification`."
    ),
    "ambiguous_comma": (
        "The comma in {cell!r} ({column!r}) may be a decimal comma or a thousands separator; pass "
        "`--decimal ','` or `--decimal '.'`."
    ),
    "labels_all_differ": (
        "Nearly all {n_labels:,} labels in {column!r} differ, so it looks like an ID or free text; "
        "choose a column whose classes repeat."
    ),
    "too_many_classes": (
        "{column!r} has {n_classes:,} classes and the limit is {most:,}; merge some."
    ),
    "minus_one_without_blanks": (
        "{column!r} has no blank cells but has -1 among its classes; pass `--blank=-1` if it "
        'means no label, or `--blank ""` if it is a class.'
    ),
    "label_as_folds": (
        "{column!r} is the label, so it cannot decide how the rows are split for testing; name "
        "another column."
    ),
    "method_cannot_fit": (
        "{method} cannot be fitted ({cause:cause}); change `--param` or `--method`."
    ),
    "class_options_for_numbers": (
        "{column!r} holds numbers, and `--balanced`, `--cost`, `--min-accuracy` and "
        "`--probabilities` are for classes; leave them out, or pass `--task classification`."
    ),
    "cannot_save_method": (
        "A model file cannot hold {method}; leave out `--save`, or use the default method."
    ),
    "ambiguous_dates": (
        "The dates in {column!r} could have the day or the month first; pass `--day-first` or "
        "`--month-first`."
    ),
    "all_at_one_time": (
        "All labeled rows have the same {column!r}; label later rows too, or leave out `--time`."
    ),
    "other_decimal_mark": (
        "{column!r} has {mark!r} as its decimal mark, but the model learned {learned!r}; pass "
        "`--decimal {mark}`."
    ),
    "minus_one_unknown": (
        "{column!r} has -1, which is not one of the model's classes; pass `--blank=-1` if it "
        'means no label, or `--blank ""` if it is a class.'
    ),
    "stray_columns": "Some cells of {columns:list} are not numbers or dates, and count as missing.",
    "new_rows_shifted": (
        "The new rows look unlike those that the model learned from, in {columns:list}, so its "
        "accuracy may not hold; label some of them and run fill."
    ),
    "bad_seed": "`--seed` is {seed}; give a whole number from 0 to {most}.",
    "zero_jobs": "`--jobs` cannot be 0; give a number of cores, or -1 for all.",
    "two_roles": "{column!r} cannot be both {first:phrase} and {second:phrase}; choose one.",
    "negative_max_unlabeled": "`--max-unlabeled` cannot be negative; give a number of rows.",
    "label_as_sequence": (
        "The label {column!r} cannot name the sequences too; give `--sequence` another column."
    ),
    "several_sequence_columns": "Only one column can name the sequences, not {columns:list}.",
    "one_sequence": (
        "All labels are in one sequence, so nothing shows how well the others are filled; label "
        "rows of other sequences too."
    ),
    "group_and_time": (
        "Rows are split for testing by either `--group` or `--time`; give only one of them."
    ),
    "bad_min_accuracy": "`--min-accuracy` must be between 0 and 1; give a fraction such as 0.95.",
    "bad_ask": "`--ask` is {ask}; give a number of rows from 0 to {most:,}.",
    "out_needs_calibrate": (
        "Only `--calibrate` writes a table; add it, or name the report with `--report`."
    ),
    "name_predictions": (
        "Name the predictions with `--predicted` or `--probability`, in columns other than the "
        "label."
    ),
    "nothing_to_calibrate": (
        "There is nothing to calibrate; name the probabilities with `--probability`."
    ),
    "probabilities_for_numbers": (
        "Probabilities are for classes; name predicted numbers with `--predicted`."
    ),
    "predictions_not_numbers": (
        "The labels are numbers but {column!r} holds {cells:list3}; fix those, or pass `--task "
        "classification`."
    ),
    "predictions_unlike_labels": (
        "No prediction ({predictions:list3}) is one of the labels ({labels:list3}); spell them "
        "alike."
    ),
    "too_many_predicted_classes": (
        "The predictions have over the limit of {most:,} classes; check `--predicted` and `--task`."
    ),
    "too_few_predicted_rows": (
        "Fewer than two labeled rows are rows whose source is 'predicted'; label some of those, "
        "picked at random."
    ),
    "too_few_predictions": (
        "Fewer than two labeled rows are rows with a prediction; label some of those, picked at "
        "random."
    ),
    "scored_on_picked": (
        "These rows were not drawn at random, so their score would not hold for the others. It "
        "takes {fewest} labels on random rows, which fill asks for with `--ask-random`."
    ),
    "scored_on_own_sample": (
        "These rows were not asked for. Their score holds for the others only if you drew them at "
        "random."
    ),
    "not_a_probability": (
        "{column!r} holds {cells:list2}; a probability is from 0 to 1, or has a percent sign."
    ),
    "probability_columns_mismatch": (
        "Give one `--probability` column for each of {classes:list}, with a name that ends in its "
        "class."
    ),
    "unclear_probability": (
        "It is unclear what {column!r} is the probability of; pass `--predicted`, or with two "
        "classes name one with `--positive`."
    ),
    "too_few_to_calibrate": (
        "Calibration takes at least {fewest} labeled rows with a prediction; label more."
    ),
    "cluster_needs_parquet": (
        "A cluster works on Parquet; give a folder of Parquet files, or leave out `--scheduler`."
    ),
    "no_rows": "{file} has a header but no rows; add some.",
    "sparse_model": (
        "This model was fitted on a sparse matrix and knows no columns; use it from Python."
    ),
    "save_with_start": (
        "There is no model before there are labels; leave out `--save` with `--start`."
    ),
    "already_labeled": "{column!r} already has labels; run fill without `--start`.",
    "missing_times": Plural(
        "{column!r} has no date or number on {n:,} labeled row; fill those in, or leave out "
        "`--time`.",
        "{column!r} has no date or number on {n:,} labeled rows; fill those in, or leave out "
        "`--time`.",
    ),
    "given_rows": Plural(
        "Skipped {n:,} row whose source is 'given', which would all score as right.",
        "Skipped {n:,} rows whose source is 'given', which would all score as right.",
    ),
    "no_prediction": Plural(
        "Skipped {n:,} labeled row without a prediction.",
        "Skipped {n:,} labeled rows without a prediction.",
    ),
    "merged_labels": "Read {merges:clauses} (`--exact-labels` keeps them apart).",
    "merge": "{spellings:list} as {name!r}",
    "filled_differs": Plural(
        "{label!r} and {filled!r} differ on {n:,} row ({rows:numbers}), and {label!r} was used; a "
        "correction counts only if it is typed into {label!r}.",
        "{label!r} and {filled!r} differ on {n:,} rows ({rows:numbers}), and {label!r} was used; a "
        "correction counts only if it is typed into {label!r}.",
    ),
    "sampled": (
        "Learned from all labeled rows and a random sample of {n:,} of the {total:,} blank ones; "
        "`--max-unlabeled` sets the most."
    ),
    "out_of_memory": "The memory ran out; lower `--max-unlabeled`, or leave out some columns.",
}
