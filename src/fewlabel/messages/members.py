"""What the members of the blend are called."""

TITLES = {
    "linear_model": "linear model",
    "random_forest": "random forest",
    "gaussian_process": "Gaussian process",
    "kernel_on_correlated_columns": "kernel on correlated columns",
    "kernel_on_3_components": "kernel on 3 components",
    "kernel_on_smoothed_columns": "kernel on smoothed columns",
    "kernel_on_wide_regions": "kernel on wide graph regions",
    "kernel_on_narrow_regions": "kernel on narrow graph regions",
    "gaussian_mixture": "Gaussian mixture",
    "tied_gaussian_mixture": "Gaussian mixture with one shape",
    "kernel_on_components": "kernel on components",
    "laplace_kernel": "Laplace kernel",
    "kernel_on_words": "kernel on words",
    "kernel_on_topics": "kernel on topics",
    "naive_bayes": "naive Bayes on words",
    "kernel_on_embeddings": "kernel on embeddings",
    "kernel_on_smoothed_embeddings": "kernel on smoothed embeddings",
    "gaussian_mixture_on_embeddings": "Gaussian mixture on embeddings",
    "linear_on_columns_and_words": "linear model on columns and words",
    "kernel_on_columns_and_topics": "kernel on columns and topics",
    "constant": "the one label so far",
}


def member_title(id: str) -> str:
    """The title of a member. A user's own estimator goes by its ID, which is its class name."""
    return TITLES.get(id, id)
