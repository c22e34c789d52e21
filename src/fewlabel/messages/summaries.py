"""What the summaries and the reports say about a result."""

from fewlabel.messages.templates import Catalog, Plural

MESSAGES: Catalog = {
    # Counts and figures within a sentence that has its own plural
    "n_labels": Plural("{n:,} label", "{n:,} labels"),
    "n_classes": Plural("{n:,} class", "{n:,} classes"),
    "n_rows": Plural("{n:,} row", "{n:,} rows"),
    "range": "{low} to {high}",
    "with_range": "{estimate} ({low} to {high})",
    "with_interval": "{estimate} (95% interval {low} to {high})",
    "points": "{points:.1f} points",
    # fill
    "filled_classes": Plural(
        "Filled {n:,} blank in {label!r} from {labels} in {classes}.",
        "Filled {n:,} blanks in {label!r} from {labels} in {classes}.",
    ),
    "filled_from_list": Plural(
        "Filled {n:,} blank in {label!r} with no labels, from the list of {classes} alone.",
        "Filled {n:,} blanks in {label!r} with no labels, from the list of {classes} alone.",
    ),
    "total_share": "About {share} of all {n:,} rows are {name!r}.",
    "total_largest": "The largest class is {name!r}, with about {share} of all {n:,} rows.",
    "total_mean": "The mean of {label!r} over all {n:,} rows is about {mean}.",
    "total_counted": "{share} of all {n:,} rows are {name!r}. That is a count: all are labeled.",
    "mean_counted": "The mean of {label!r} is {mean}. That is exact: all {n:,} rows are labeled.",
    "about_counts": "Every row is labeled, so these are counts.",
    "totals_unsure": "That holds only as far as the blank rows are like the labeled ones.",
    "about_totals": (
        "Of the whole table, labeled or not. The true figure lies within its line 95 times in 100. "
        "It allows for the model's mistakes, so it differs from a count of the filled column."
    ),
    "largest_shown": "The picture shows the {n:,} largest classes.",
    "by_title": "By {column}",
    "about_groups": "Where the intervals of two groups overlap much, they may not differ at all.",
    "thin_groups": (
        "Too thin to tell in {column!r}: {groups:list}. A group needs {fewest} random labels; "
        "`--ask-random` asks for those."
    ),
    "with_costs": (
        "On held-out labels, {recall:.0%} of {name!r} are found, at {alarms:.0f} false alarms in "
        "100 rows; counting every mistake alike would find {other_recall:.0%} at "
        "{other_alarms:.0f}."
    ),
    "trust_classes": (
        "Each filled row has a confidence. Taken together, the rows above a confidence reach the "
        "accuracy that you need, with 90% certainty."
    ),
    "trust_numbers": "Nine filled values in ten are within {margin:amount} of the true one.",
    "rows_to_recheck": Plural(
        "{n:,} label looks wrong, in row {rows:numbers200}.",
        "{n:,} labels look wrong, in rows {rows:numbers200}.",
    ),
    "note_in_summary": "A note ({code}) quotes cells, so it is only in the summary of the run.",
    "only_listed": "It is a guess for {names:list3}, which only the class list describes.",
    "column_added": "The table had no column {label!r}, so it was added.",
    "calibration_noise": (
        "With these {n:,} labels, chance alone gives a calibration error of about {points:.0f} "
        "points, so smaller differences mean nothing."
    ),
    "embedded_with": "The vectors were made by {models:list}.",
    "try_an_encoder": (
        "A pretrained encoder often makes fewer errors on text: `--embed auto` downloads one."
    ),
    "novel_words": "In the column of novel rows, yes marks one that is unlike every labeled class.",
    "filled_numbers": Plural(
        "Filled {n:,} blank in {label!r} from {labels} read as numbers (regression; `--task` "
        "changes that).",
        "Filled {n:,} blanks in {label!r} from {labels} read as numbers (regression; `--task` "
        "changes that).",
    ),
    "no_blanks_classes": (
        "{label!r} has no blanks, so its {labels} in {classes} were only evaluated."
    ),
    "no_blanks_numbers": (
        "{label!r} has no blanks, so its {labels} were only evaluated, as numbers."
    ),
    "placeholders": "All labels so far are alike, so these are placeholders, with no estimate.",
    "no_accuracy_yet": (
        "Accuracy cannot be estimated yet: that takes at least 8 labels on rows picked at random, "
        "and two of most classes."
    ),
    "no_error_yet": (
        "The error cannot be estimated yet: that takes at least 8 labels on rows picked at random."
    ),
    "accuracy_unsampled": (
        "The accuracy on the filled rows is unknown until random ones are labeled."
    ),
    "error_unsampled": "The error on the filled rows is unknown until random ones are labeled.",
    "accuracy_on_filled": "The estimated accuracy on the filled rows is {score}.",
    "accuracy_on_such": "The estimated accuracy on such rows is {score}.",
    "accuracy_unknown": (
        "The accuracy on the filled rows is unknown, as they differ from the labeled rows, where "
        "it is {score}."
    ),
    "error_on_filled": "The estimated typical error (RMSE) on the filled rows is {score}.",
    "error_on_such": "The estimated typical error (RMSE) on such rows is {score}.",
    "error_unknown": (
        "The typical error (RMSE) on the filled rows is unknown, as they differ from the labeled "
        "rows, where it is {score}."
    ),
    "blind_guess": "Always guessing {name!r} would get about {accuracy}.",
    "other_errors": (
        "The mean absolute error is {mae:amount} and R² is {r2:.2f}; always guessing the mean "
        "would give an RMSE of about {blind}."
    ),
    "rare_class": "{name!r} has recall {recall} and precision {precision}.",
    "rare_class_unseen": "{name!r} has recall {recall} and is seldom predicted.",
    "recall_unknown": "Too few rows of {names:list3} were tested to tell how many are found.",
    "allows_for_skips": Plural(
        "The interval allows for any label on the {n:,} random row that was passed over; labeling "
        "it narrows the interval.",
        "The interval allows for any labels on the {n:,} random rows that were passed over; "
        "labeling them narrows the interval.",
    ),
    "skipped_words": "A random row that was passed over is marked skipped.",
    "rests_on_random": Plural(
        "That rests on {n:,} label, taken as a random sample.",
        "That rests on {n:,} labels, taken as a random sample.",
    ),
    "rests_on_asked": (
        "That rests on {labels}: {n_random:,} on random rows, and {n_asked:,} on others that were "
        "asked."
    ),
    "no_unlabeled": "There were no unlabeled rows to learn from.",
    "help_too_early": "It is too early to tell whether the unlabeled rows helped.",
    "no_help": "The unlabeled rows did not help, so the result rests on the labels alone.",
    "no_help_to_method": "The unlabeled rows did not help {method}.",
    "helped": "The unlabeled rows helped: the labels alone give {score}.",
    "help_unclear": (
        "It is unclear whether the unlabeled rows helped: the labels alone give {score}."
    ),
    "accuracy_forecast": (
        "With 100 more labels as asked, expect about {accuracy:.0%} (likely {low:.0%} to "
        "{high:.0%})."
    ),
    "error_forecast": (
        "With 100 more labels as asked, expect an RMSE of about {rmse:amount} (likely "
        "{low:amount} to {high:amount})."
    ),
    "no_promise": (
        "No confidence can promise {percent:g}% accuracy yet, so all are marked for review."
    ),
    "no_promise_until": (
        "No confidence can promise {percent:g}% accuracy yet, so every prediction is marked for "
        "review; it would take about {labels} more, on rows picked at random."
    ),
    "promise_for_all": (
        "The predictions reach {percent:g}% accuracy, with 90% certainty; none needs review."
    ),
    "promise_for_some": Plural(
        "The {n:,} prediction with a confidence of {confidence:g} or more reaches {percent:g}% "
        "accuracy, with 90% certainty; that leaves {n_review:,} marked for review.",
        "The {n:,} predictions with a confidence of {confidence:g} or more reach {percent:g}% "
        "accuracy, with 90% certainty; that leaves {n_review:,} marked for review.",
    ),
    "goal_out_of_reach": (
        "More labels are unlikely to bring all predictions to {percent:g}%, at least within "
        "{horizon:,} more. Review the marked rows, or add columns that tell more."
    ),
    "goal_needs": Plural(
        "To accept all rows at {percent:g}% would take about {n:,} more label.",
        "To accept all rows at {percent:g}% would take about {n:,} more labels.",
    ),
    "name_the_blank": "If some word in the column means no label, name it with `--blank`.",
    "ignored": "Ignored {groups:clauses}.",
    "ignored_group": "{columns:list} ({reason:phrase})",
    "keep_a_column": "`--number`, `--category` or `--text` keeps a column.",
    "label_next": Plural(
        "To do better, type a label into {label!r} on the {n:,} row marked in {column!r}, and run "
        "fill on that file with the same options.",
        "To do better, type labels into {label!r} on the {n:,} rows marked in {column!r}, and run "
        "fill on that file with the same options.",
    ),
    "please_recheck": Plural(
        "Please recheck {n:,} given label, marked so in {column!r}.",
        "Please recheck {n:,} given labels, marked so in {column!r}.",
    ),
    "model_saved": (
        "Saved the model as {path}. It holds the class and column names, the words and categories "
        "that two rows or more have, and the rows as numbers; guard it as you guard the table."
    ),
    "source_words": "In the added columns, given is your own label, and predicted is our guess.",
    "ask_words": (
        "A row to label is marked uncertain if the model is unsure of it, and random if it was "
        "drawn at random; recheck marks a label that looks wrong."
    ),
    "start_words": "The mark is start on a typical row, and random on one drawn at random.",
    "review_words": "The mark yes means that a prediction needs review.",
    "started": Plural(
        "Marked {n:,} row in {column!r} to stand for all {n_rows:,}.",
        "Marked {n:,} rows in {column!r} that between them stand for all {n_rows:,}.",
    ),
    "started_at_random": Plural(
        "Marked {n:,} row in {column!r}, drawn at random from all {n_rows:,}.",
        "Marked {n:,} rows in {column!r}, drawn at random from all {n_rows:,}.",
    ),
    "after_start": "Type their labels into {label!r}, and run fill on that file without `--start`.",
    "demo_hid": "Hid all but {n_labels:,} labels of {n_rows:,} handwritten digits.",
    "demo_truth": "The hidden labels show a true accuracy of {accuracy:.1%}.",
    "demo_next": "Try it on your own table: {command}",
    # predict
    "predicted": Plural(
        "Predicted {label!r} for {n:,} row.", "Predicted {label!r} for {n:,} rows."
    ),
    "kept_labels": Plural("Kept {n:,} given label.", "Kept {n:,} given labels."),
    "marked_for_review": Plural("Marked {n:,} row for review.", "Marked {n:,} rows for review."),
    "accuracy_when_fitted": (
        "On labeled rows of the table it was fitted on, the model's accuracy was {score}."
    ),
    # evaluate
    "scored": Plural(
        "Scored {n:,} prediction against the labels in {label!r}.",
        "Scored {n:,} predictions against the labels in {label!r}.",
    ),
    "accuracy_is": "The accuracy is {score}.",
    "error_is": "The typical error (RMSE) is {score}.",
    "balanced_accuracy_is": "With every class counted equally, it is {score}.",
    "calibration_is": (
        "The stated confidence is off by {points:.1f} points on average, and the log loss is "
        "{loss:.3f}."
    ),
    "calibration_gain": (
        "The stated confidence is off by {points:.1f} points on average, and by {points_after:.1f} "
        "after calibration; the log loss goes from {loss:.3f} to {loss_after:.3f} (both by "
        "cross-validation)."
    ),
    # compare
    "compared": Plural(
        "Compared {n:,} method on the same folds of {labels} in {label!r}.",
        "Compared {n:,} methods on the same folds of {labels} in {label!r}.",
    ),
    "best_accuracy": "{method} came first, with accuracy {score}.",
    "best_error": "{method} came first, with RMSE {score}.",
    "too_close": Plural(
        "{n:,} other came too close to tell apart.", "{n:,} others came too close to tell apart."
    ),
    "winners_curse": "The winner's score is a little too hopeful, since it won on these very rows.",
    # cluster
    "clustered": "Put {rows} in {n_clusters:,} clusters, named in the column {column!r}.",
    "cluster_sizes": (
        "With the method {method}, the largest has {largest} and the smallest {smallest}."
    ),
    "guides_kept": "It kept {guides:numbers}.",
    "labels_kept": Plural("{n_kept:,} of {n:,} label", "{n_kept:,} of {n:,} labels"),
    "must_links_kept": Plural("{n_kept:,} of {n:,} must-link", "{n_kept:,} of {n:,} must-links"),
    "cannot_links_kept": Plural(
        "{n_kept:,} of {n:,} cannot-link", "{n_kept:,} of {n:,} cannot-links"
    ),
    "unguided": "Nothing guided it; a few labels or pairs would.",
    "pairs_read_as": "Pairs were read as {names}.",
    "pairs_by_id": "values of {column!r}",
    "pairs_by_row": "spreadsheet row numbers (the first row of data is {first_row})",
    "new_cluster_words": "A cluster that no label names is called new 1, new 2 and so on.",
    "cop_keeps_all": "`--method cop` never breaks one.",
    # The reports
    "fill_title": "{label} in {file}",
    "evaluate_title": "Predictions of {label} in {file}",
    "compare_title": "Methods for {label} in {file}",
    "cluster_title": "Clusters in {file}",
    "made_by": (
        "Made by fewlabel {version} with seed {seed}. Unless "
        "it says otherwise, a range is a 95% interval."
    ),
    "how_scored": (
        "From {n_scored:,} labeled rows, each predicted with its label hidden and its other cells "
        "in view, just as a blank row is. It holds for blank rows that are like them. The sections "
        "below use only the {n_random:,} that were picked at random."
    ),
    "about_recall": (
        "Recall is the share of a class that was found, and precision the share of its predictions "
        "that were right. Balanced accuracy, the mean recall, is {accuracy}."
    ),
    "about_band": (
        "The band is the 90% prediction interval, plus or minus {margin:amount}. It was sized on "
        "these rows, so what to watch is whether every third is covered."
    ),
    "about_learning_curve": (
        "The learning curve of the method with the most weight ({method}). If it is still "
        "improving "
        "at the right end, more labels will help."
    ),
    "curve_area": "{name} (area {area:.2f})",
    "trait_high": "high {feature}",
    "trait_low": "low {feature}",
    "trait_empty": "{column} is empty",
    "date_part": "{column} ({part:phrase})",
}
