"""What is said about columns, the blend, the learner and the audits."""

from fewlabel.messages.templates import Catalog, Plural

MESSAGES: Catalog = {
    "chosen_by_class": (
        "The classes have about equally many labels, so their shares were estimated mostly from "
        "the blank rows, and the accuracy is less sure; add labels on rows picked at random."
    ),
    "new_rows": (
        "About {percent:.2g}% of the blank rows were added after the labels were drawn, so the "
        "interval allows for any labels on them; label the random rows that are asked next."
    ),
    "many_new_rows": (
        "About {percent:.0f}% of the blank rows were added after the labels were drawn, so there "
        "is no estimate until some of them are labeled; label the random rows that are asked next."
    ),
    "labels_in_order": (
        "{n:,} labels are on rows that lie together in a file whose order matters, so they are "
        "worth about {worth:,} random ones; label the random rows that are asked next."
    ),
    "labels_no_sample": (
        "{n:,} labels are on rows that lie together in a file whose order matters, so they teach "
        "the model but back no estimate; label the random rows that are asked next."
    ),
    "picked_miscounted": "picked has {n_picked:,} entries for {n_rows:,} rows; give one for each.",
    "vectors_missing": "This model was fitted with vectors; pass those of the new rows too.",
    "one_value": (
        "Every value so far is {value:g}, so nothing else can be predicted; give the values of the "
        "rows that are asked next, which are the least like those."
    ),
    "rows_not_positions": "rows must be a list of positions in X, such as questions.rows.",
    "answers_miscounted": (
        "Give one label for each row; the rows number {n_rows:,}, and the labels {n_labels:,}."
    ),
    "no_such_row": "There is no row {row}; give positions from 0 to {last}.",
    "no_labels": "No row has a label; label a few rows first.",
    "no_labels_nor_hints": (
        "No row has a label, and filling from the class list takes the default method, two "
        "classes, and a keyword or description that matches the table's text; mend that, or label "
        "a few rows."
    ),
    "unmatched_classes": (
        "Never predicted, for want of a label or a keyword that matches: {names:list}; label a few "
        "of their rows."
    ),
    "no_image_model": "{model!r} has no weights for PyTorch; choose an image encoder that has.",
    "bad_class_list": (
        "`--classes` must be a list of names, a dict from names to descriptions, or a table with "
        "the column 'class'."
    ),
    "class_listed_twice": "The class {name!r} is listed twice; merge its rows.",
    "too_many_keywords": "The class {name!r} has over {most:,} keywords; keep the most telling.",
    "listed_words_among_numbers": (
        "The labels are numbers, but the class list has {names:list3}; list the classes as the "
        "labels spell them."
    ),
    "unlisted_labels": (
        "Some labels are not in the class list, and may be typos: {labels:clauses}; correct them, "
        "or add them to the list."
    ),
    "label_like_class": "{label!r} (perhaps {name!r})",
    "label_like_no_class": "{label!r}",
    "novel": (
        "About {percent:.0f}% of the blank rows are unlike every labeled class, so a class may "
        "have no label yet; their confidence is lowered, and they are the first to be asked."
    ),
    "novel_new_rows": (
        "About {percent:.0f}% of the rows are unlike every class that the model learned; their "
        "confidence is lowered and they are marked as novel, so label a few and fit again."
    ),
    "fetching_encoder": "Fetching {model}",
    "one_class": (
        "Every label so far is {classes:list}, so nothing else can be predicted; label the rows "
        "that are asked next, which are the least like it."
    ),
    "annotation_columns": (
        "Left out {columns:list}: filled only where the label is, so of no help on blank rows; "
        "fill it on those too if it is known before labeling."
    ),
    "no_text_to_embed": (
        "There is no text column to embed; leave out `--embed`, or give a column the role text."
    ),
    "bad_question_count": "The number of rows to ask must be a whole number from 0, not {n!r}.",
    "method_needs_text": "{method} needs a text column; choose another method.",
    "time_and_groups": "Folds follow either time or groups; give only one of them.",
    "leak": (
        "The label is all but given away by {columns:list}; if a column was filled in after the "
        "label or from it, leave it out with `--ignore`."
    ),
    "label_in_text": (
        "The text in {columns:list} spells out the label; if it was written after the label or "
        "from it, leave it out with `--ignore`."
    ),
    "missed_class": (
        "Most rows of {names:list3} are missed: {recall:.0%} of {name!r} are found, at "
        "{alarms:.0f} false alarms in 100 rows. `--balanced` would find {other_recall:.0%} at "
        "{other_alarms:.0f}, and `--cost` sets the trade."
    ),
    "missed_class_even_so": (
        "Most rows of {names:list3} are missed; label more of them, or give them a higher `--cost`."
    ),
    "missed_for_costs": (
        "Most rows of {names:list3} are missed, so that others are found; a lower `--cost` for "
        "those would miss fewer."
    ),
    "bad_cost": "{text!r} is no cost; write a class and a number, as in `--cost spam=5`.",
    "too_many_groups": (
        "{column!r} has {n:,} values, and `--by` takes {most:,} at most; name a coarser column."
    ),
    "by_the_label": "The totals are of {column!r} already; give `--by` another column.",
    "not_a_table": "Give a file's name, or a pandas or Polars frame, not {kind}.",
    "missing_columns": (
        "The new rows lack {columns:list}; the model needs every column it learned from."
    ),
    "extra_missing": 'That model needs an extra; install it with pip install ".[{extra}]".',
    "encoder_incomplete": (
        "{folder} lacks model.onnx with tokenizer.json, and model.safetensors too; choose a "
        "sentence encoder."
    ),
    "other_encoder": (
        "{model!r} is not the encoder that this model learned with; name that one with `--embed`, "
        "or fit again."
    ),
    "encoder_failed": "{model!r} cannot encode these rows ({cause:cause}); choose another encoder.",
    "name_the_images": "To learn from the images that {column!r} lists, name it with `--image`.",
    "model_without_images": "The model did not learn from images; leave out `--image`.",
    "classes_for_numbers": "Numbers have no classes; leave out `--classes`, or `--task`.",
    "several_image_columns": "Only one column can hold images; choose among {columns:list}.",
    "images_need_auto": (
        "The images in {column!r} need an encoder; give the table to AutoClassifier or "
        "AutoRegressor."
    ),
    "no_readable_image": (
        "No image in {column!r} can be read: {files:clauses}; give paths that start from the "
        "table's folder."
    ),
    "unreadable_images": Plural(
        "{n:,} row is left unfilled, since its image cannot be read: {files:clauses}.",
        "{n:,} rows are left unfilled, since their images cannot be read: {files:clauses}.",
    ),
    "unreadable_image": "{file!r} is {reason:phrase}",
    "not_vectors": "{column!r} does not hold lists of numbers of one length; give it another role.",
    "other_vectors": (
        "{column!r} should hold lists of {width:,} numbers; make them as those that the model "
        "learned from were made."
    ),
    "stray_vectors": Plural(
        "{column!r} holds lists of {width:,} numbers, so its one other cell counts as missing.",
        "{column!r} holds lists of {width:,} numbers, so its {n:,} other cells count as missing.",
    ),
    "encoder_damaged": "The model in {folder} is damaged; fetch or export it again.",
    "cache_unusable": (
        "Cannot use the cache in {folder} ({cause:cause}); set FEWLABEL_CACHE to another folder."
    ),
    "empty_table": "The table has no rows or no columns.",
    "feature_count": (
        "X has {found} features, but {estimator} is expecting {expected} features as input."
    ),
    "bad_decimal_mark": "The decimal mark must be '.' or ',', not {decimal!r}.",
    "stray_cells": Plural(
        "{column!r} holds numbers, so its one other cell ({cells:list3}) counts as missing.",
        "{column!r} holds numbers, so its {n:,} other cells ({cells:list3}) count as missing.",
    ),
    "comma_read_as_thousands": (
        "The comma in {cell!r} ({column!r}) was read as a thousands separator; if it is a decimal "
        "comma, pass `--decimal ','`."
    ),
    "read_day_first": (
        "Dates such as {cell!r} in {column!r} could have the day or the month first, and were read "
        "day first; pass `--day-first` or `--month-first`."
    ),
    "encoder_not_found": (
        "{model!r} is neither a folder nor a model at hand; check the name and the connection."
    ),
    "encoder_not_fetched": (
        "{model!r} is neither a folder nor a model at hand; pass `--embed {model}` to fetch it."
    ),
    "no_usable_column": (
        "No column can be learned from in these {n_rows:,} samples ({reasons:clauses}); add "
        "columns that describe each row."
    ),
    "ignored_column": "{column!r} is {reason:phrase}",
    "duplicates": Plural(
        "Identical rows have different labels (rows {sets:clauses}); check those labels.",
        "Identical rows have different labels in {n:,} sets (rows {sets:clauses}); check those "
        "labels.",
    ),
    "rows_of_a_set": "{rows:numbers6}",
    "shift": (
        "The labeled rows differ from the blank ones, so the estimate may not hold for the rest; "
        "label some rows picked at random."
    ),
    "shift_in_column": (
        "The labeled rows differ from the blank ones, most in {column!r}, so the estimate may not "
        "hold for the rest; label some rows picked at random."
    ),
    "imbalance": (
        "Only about {percent:.2g}% of rows are {name!r}, so judge by each class's recall and "
        "precision, not by accuracy."
    ),
    "imbalance_with_remedy": (
        "Only about {percent:.2g}% of rows are {name!r}, so judge by each class's recall and "
        "precision, not by accuracy; `--balanced` finds more of a rare class."
    ),
    "too_few_to_compare": "The labels are too few to compare methods; add some picked at random.",
}
