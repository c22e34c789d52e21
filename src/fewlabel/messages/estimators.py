"""What is said about the estimators' parameters and input."""

from fewlabel.messages.templates import Catalog

MESSAGES: Catalog = {
    "agglomerative_size": (
        "ConstrainedAgglomerative takes 2 to {most:,} rows, not n_samples={n_rows:,}; use another "
        "method, or a sample."
    ),
    "bad_n_clusters": "n_clusters={n_clusters} must be from 1 to n_samples={n_rows}.",
    "y_length": "y has {n_labels} entries but X has {n_rows} rows.",
    "pairs_malformed": "{parameter} must be pairs of row positions, such as [(0, 5), (2, 3)].",
    "pair_outside": "{parameter} names row {row}, but the rows are 0 to {last}.",
    "bad_kmeans_counts": "n_init and max_iter must be 1 or more.",
    "bad_regularization": "regularization must be positive, not {value}.",
    "bad_weight": "weight must not be negative, but is {value}.",
    "only_binary": (
        "Only binary classification is supported, and there are {n_classes} classes; give "
        "AutoClassifier a class_weight instead."
    ),
    "bad_class_weight": "Each cost must be a number above zero, under the name of its class.",
    "bad_sample_weight": (
        "sample_weight must hold one non-negative number for each of {n_rows} rows."
    ),
    "zero_weights": "Every sample weight is zero; give some row a positive weight.",
    "nothing_to_score": "Every row is blank, so there is nothing to score; see LabeledSplit.",
    "y_is_none": "This estimator requires y to be passed, but the target y is None.",
    "complex_target": "Complex data not supported; give a target of real numbers or classes.",
    "mixed_labels": "The labels mix text and numbers; use one kind for every class.",
    "continuous_labels": "Unknown label type: continuous. Use a regressor for a numeric target.",
    "unknown_labels": "Unknown label type or value: {labels:list} is not in the classes.",
    "no_class_labels": "No row has a label; label at least one row of each class.",
    "only_one_class": (
        "The labels hold only one class, {classes:list}; label at least one row of another class."
    ),
    "target_not_numeric": (
        "The target must hold numbers ({cause:cause}); use a classifier for classes."
    ),
    "huge_target": (
        "The label {value:g} is past the limit of {most:g}; fix it, or give the labels in a larger "
        "unit."
    ),
    "infinite_target": "The target contains infinity; give a finite number or leave it blank.",
    "no_values": "No row has a value; give the target for at least a few rows.",
    "bad_priors": "priors must hold one positive number for each of {n_classes} classes.",
    "bad_boosting_options": (
        "n_estimators and learning_rate must be positive, unlabeled_weight 0 or more."
    ),
    "too_few_trees": "n_estimators must be 2 or more, not {value}.",
    "bad_estimators": "estimators must be a list of estimators, or of (name, estimator) pairs.",
    "too_few_to_split": "Cross-validation needs two labeled rows, but got n_samples={n_labels}.",
    "bad_cv": "cv must be a number or a scikit-learn splitter, not {value!r}.",
    "too_few_folds": "cv must be at least 2, not {value}.",
    "one_group": "All labeled rows are in one group; label rows of another group too.",
    "bad_mixture_options": "unlabeled_weight must be 0 or more, components_per_class 1 or more.",
    "bad_hmm_options": "alpha and unlabeled_weight must be 0 or more.",
    "bad_emissions": (
        "emissions must be a generative classifier of fewlabel, such as GaussianNB, not {kind}."
    ),
    "text_needs_categories": (
        "Text goes only with CategoricalNB, and not beside numbers; turn X into numbers first, for "
        "example with TableEncoder."
    ),
    "blank_taken_for_class": (
        "{estimator} took the blank label for a class; wrap it in LabeledOnly, or pass "
        "missing_label=None if it is one."
    ),
    "bad_lengths": "lengths must be whole numbers that add up to the {n_rows:,} rows of X.",
    "not_a_partition": "cross_val_predict needs a cv that tests each labeled row exactly once.",
    "bad_train_sizes": (
        "train_sizes must be shares above 0 and up to 1, or numbers of labels from 1 to {most}."
    ),
    "bad_hold_shares": "hold_shares must be 'auto', or 0 to 1, not {value!r}.",
    "labels_weigh_nothing": "Every labeled row has zero weight; give one a positive weight.",
    "negative_alpha": "alpha must not be negative, but is {value}.",
    "too_many_components": "n_components cannot be larger than {most} here.",
    "bad_shrinkage": "shrinkage must be 'auto', None or 0 to 1, not {value!r}.",
    "first_batch_unlabeled": "The first batch needs at least one labeled row.",
    "classes_needed": "classes must be passed on the first call to partial_fit.",
    "classes_changed": "classes is not the same as on the last call to partial_fit.",
    "bad_alpha": "alpha must lie strictly between 0 and 1, not {value}.",
    "bad_smoothing": "smoothing must be positive, not {value}.",
    "bad_n_steps": "n_steps must not be negative, but is {value}.",
    "bad_n_neighbors": "n_neighbors must be at least 1, not {value}.",
    "bad_gamma": "gamma must be positive or None, not {value}.",
    "graph_not_square": "A precomputed graph must be square, not {shape}.",
    "metric_needs_dense": "The {metric} metric needs dense input; reduce X or use cosine.",
    "negative_similarities": "Negative values in data: a precomputed graph holds similarities.",
    "bad_probability_shape": (
        "y_prob needs a row for each row and a column for each class; pass classes."
    ),
    "bad_probabilities": "Calibration needs labeled rows, and probabilities between 0 and 1.",
    "bad_views": "Co-training needs two or more views, and one estimator or one for each.",
    "too_few_features": "X has n_features={width}, too few for {n_views} views; use self-training.",
    "bad_coreg_estimators": "COREG needs one estimator, or a list of two.",
    "bad_max_iter": "max_iter must be None, or 0 or more, not {value}.",
    "needs_predict_proba": (
        "{estimator} has no predict_proba, which is needed to find confident rows; wrap it in "
        "CalibratedClassifierCV."
    ),
    "bad_self_training_options": "threshold must be from 0 to under 1, and k_best 1 or more.",
    "bad_tri_training_estimators": "Tri-training needs one estimator, or a list of three.",
    "bad_svm_options": "C must be positive, and unlabeled_weight 0 or more.",
    "unknown_name": "There is no {kind:phrase} {name!r}; choose from {choices:list20}.",
    "misspelled_name": "There is no {kind:phrase} {name!r}; did you mean {nearest!r}?",
    "row_apart_from_itself": "Row {row} cannot be apart from itself; remove that cannot-link.",
    "contradicting_pairs": (
        "Rows {first} and {last} must be apart, but must-links or labels join them ({chain}); "
        "remove one of those constraints."
    ),
    "no_valid_clustering": (
        "No split into {n_clusters} clusters keeps every cannot-link and label; ask for more "
        "clusters, or use PCKMeans (`--method pck`), which may break some."
    ),
    "clustering_search_gave_up": (
        "The search gave up, and found no split into {n_clusters} clusters that keeps every "
        "cannot-link and label; ask for more clusters, or use PCKMeans (`--method pck`), which may "
        "break some."
    ),
}
