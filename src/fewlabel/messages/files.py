"""What is said about tables, outputs and model files."""

from fewlabel.messages.templates import Catalog, Plural

MESSAGES: Catalog = {
    "cannot_store_estimator": (
        "A model file cannot hold this method; use the default one, or pickle it."
    ),
    "cannot_save_kind": "A model file holds AutoClassifier or AutoRegressor; pickle a {kind}.",
    "cannot_save_one_class": (
        "A model of one class is not worth keeping; save one once a second class has a label."
    ),
    "cannot_store_classes": (
        "A model file holds classes that are text, numbers or booleans; convert them."
    ),
    "no_model_file": "There is no model file {path}; check the name and the folder.",
    "model_too_large": "{file} unzips to over the limit of 8 GB; fit a smaller model.",
    "newer_format": (
        "{file} has format {version}, newer than the {latest} that this release reads; upgrade "
        "fewlabel."
    ),
    "damaged_model": (
        "{file} is not a whole fewlabel model file; copy it again, or make one with `--save` of "
        "fill."
    ),
    "output_is_input": "Writing {path} would change the input {input}; give another `--out`.",
    "ranking_is_one_table": "The ranking is one table; end `--out` in .csv or another format.",
    "report_not_html": "The report is a web page, which {file} is not; end its name in .html.",
    "bad_model_name": "{path} is no name for a model; give `--save` one that ends in .fewlabel.",
    "output_not_a_folder": (
        "A folder is written as a folder, but {path} is a file; give another `--out`."
    ),
    "folder_not_ours": "The folder {path} holds other files; remove it, or give another `--out`.",
    "output_not_ours": (
        "{path} is not as fewlabel wrote it, and is not replaced; run on that file instead, remove "
        "it, or give another `--out`."
    ),
    "report_not_ours": "{path} is not one of our reports; remove it, or give another `--report`.",
    "output_changed": (
        "{path} was saved during the run, and is not replaced; run on that file instead, or give "
        "another `--out`."
    ),
    "input_changed": "{path} was saved during the run, so nothing was written; run again.",
    "wide_letters": (
        "{file} looks like UTF-16 without a byte-order mark; pass `--encoding utf-16-le` or "
        "`--encoding utf-16-be`."
    ),
    "bad_json_array": (
        "Line {line:,} of {file} is not part of one array of JSON objects; fix it, or put one "
        "object on each line."
    ),
    "sheet_too_large": (
        "The sheet {sheet!r} spans over the limit of {most:,} cells; delete those outside the "
        "table, or save it as CSV."
    ),
    "sheet_chosen": "Read the sheet {sheet!r}; `--sheet` picks another.",
    "has_macros": "{file} has macros, which an .xlsx file cannot hold; end `--out` in .xlsm.",
    "values_only": (
        "The new file has the values of the sheet {sheet!r}, without formulas, formats or comments."
    ),
    "hidden_shown": (
        "{file} shows the rows and columns that the workbook hides; an .xlsx file keeps them "
        "hidden."
    ),
    "table_not_extended": (
        "The Excel table in {cells} could not be extended over the added columns; resize it before "
        "you sort it."
    ),
    "correction_over_formula": (
        "A correction belongs in the cell {cell}, which holds a formula; type it there yourself."
    ),
    "uncached_formulas": Plural(
        "{n:,} formula has no saved value, and was read as empty; open the workbook in Excel and "
        "save it.",
        "{n:,} formulas have no saved value, and were read as empty; open the workbook in Excel "
        "and save it.",
    ),
    "not_data": Plural(
        "Row {rows:numbers} looks like a total, a note or a header, and takes no part.",
        "{n:,} rows ({rows:numbers}) look like totals, notes or headers, and take no part.",
    ),
    "pairs_width": "{file} needs two columns with a plain comma between them, but has {width}.",
    "pair_header": "Read {first!r} and {second!r} in {file} as its header.",
    "pair_incomplete": "A line of {file} has only one cell; give two on each line.",
    "id_repeats": (
        "{n_rows} rows have {id!r} in {column!r}; choose an `--id` column without repeats."
    ),
    "unknown_id": "{file} names {id!r}, which is not in {column!r}; fix or remove that pair.",
    "unknown_row": (
        "{file} names row {row!r}, but the rows are {first} to {last}, as a spreadsheet numbers "
        "them; fix that pair, or pass `--id` if these are IDs."
    ),
    "too_many_cells": (
        "Row {row:,} of {file} has {n_cells} cells but the header has {width}; put quotes around "
        "any cell that contains {delimiter!r}."
    ),
    "cannot_read": "Cannot read {path} ({cause:cause}); check the file.",
    "not_text": "{file} is not a text file; save it as CSV or .xlsx, or pass `--encoding`.",
    "unknown_encoding": "There is no encoding {encoding!r}; try utf-8 or gb18030.",
    "wrong_encoding": (
        "{file} is not valid {encoding} throughout; name its encoding with `--encoding`."
    ),
    "output_not_a_file": "{path} is not a regular file; give another name for the output.",
    "unsupported_format": (
        "{file} is not in a supported format; use .csv, .tsv, .xlsx, .parquet, .json or .jsonl."
    ),
    "no_such_file": "There is no file {path}; check the name and the folder.",
    "not_a_workbook": "{file} is not a workbook and has no sheets; leave out `--sheet`.",
    "unknown_extension": (
        "The name {file} picks no format; end it in .csv, .tsv, .xlsx, .parquet, .json or .jsonl."
    ),
    "cell_too_long": "A cell is longer than the limit of {most:,} characters; shorten it.",
    "too_large_for_workbook": (
        "A workbook holds {n_rows:,} rows, {n_columns:,} columns and {n_characters:,} characters a "
        "cell, too few for this table; write CSV or Parquet."
    ),
    "bad_json_line": "Line {line:,} of {file} is not a JSON object; put one on each line.",
    "damaged_parquet": "{file} is not a whole Parquet file; export it again.",
    "no_parquet_files": "The folder {path} has no Parquet files or images; name a table file.",
    "no_class_column": "{file} has no column 'class'; give that header to the names.",
    "parts_differ": "{file} has other columns than {first}; give all parts the same.",
    "ambiguous_column": "{n_columns} columns are named {name!r}; rename all but one.",
    "too_many_columns": "{file} has {n_columns:,} columns and the limit is {most:,}; keep fewer.",
    "empty_file": "{file} is empty; give a table with a header and rows.",
    "damaged_workbook": (
        "{file} cannot be opened as a workbook; save it again from Excel as .xlsx, without a "
        "password."
    ),
    "workbook_too_large": "{file} unzips to over the limit of 2 GB; save it as CSV.",
    "other_sheets": "The new file has the sheet {sheet!r} only, not {others:list}.",
    "workers_killed": (
        "One part killed several workers; give them more memory, or use smaller parts."
    ),
    "dask_extra_missing": '`--scheduler` needs an extra; install it with pip install ".[dask]".',
    "no_scheduler": "No Dask scheduler answers at {scheduler}; check the address, or start one.",
    "cluster_lost": (
        "The cluster at {scheduler} lost its scheduler or all its workers; nothing was written, so "
        "restart it and run again."
    ),
    "no_workers": "The scheduler at {scheduler} has no workers; start some with dask worker.",
    "output_has_labels": Plural(
        "{path} holds {n:,} label that {file} lacks, and is not replaced; run on that file "
        "instead, or give another `--out`.",
        "{path} holds {n:,} labels that {file} lacks, and is not replaced; run on that file "
        "instead, or give another `--out`.",
    ),
    "cannot_write": "Cannot write {path} ({cause:cause}); fix that, or choose another place.",
    "cannot_write_locked": (
        "Cannot write {path} ({cause:cause}); close any program that has it open, or choose "
        "another place."
    ),
    "unclosed_quote": (
        "Line {line:,} of {file} has a quote that is not closed where its cell ends; fix that cell."
    ),
    "long_cell": (
        "Line {line:,} of {file} has a cell longer than the limit of {most:,} characters, or an "
        "unclosed quote; fix that cell."
    ),
}
