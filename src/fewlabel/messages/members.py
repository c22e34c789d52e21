"""What the members of the blend are called."""

from fewlabel.messages.voice import N_, _

TITLES = {
    "linear_model": N_("linear model"),
    "random_forest": N_("random forest"),
    "gaussian_process": N_("Gaussian process"),
    "kernel_on_correlated_columns": N_("kernel on correlated columns"),
    "kernel_on_3_components": N_("kernel on 3 components"),
    "kernel_on_smoothed_columns": N_("kernel on smoothed columns"),
    "kernel_on_wide_regions": N_("kernel on wide graph regions"),
    "kernel_on_narrow_regions": N_("kernel on narrow graph regions"),
    "gaussian_mixture": N_("Gaussian mixture"),
    "tied_gaussian_mixture": N_("Gaussian mixture with one shape"),
    "kernel_on_components": N_("kernel on components"),
    "laplace_kernel": N_("Laplace kernel"),
    "kernel_on_words": N_("kernel on words"),
    "kernel_on_topics": N_("kernel on topics"),
    "naive_bayes": N_("naive Bayes on words"),
    "kernel_on_embeddings": N_("kernel on embeddings"),
    "kernel_on_smoothed_embeddings": N_("kernel on smoothed embeddings"),
    "gaussian_mixture_on_embeddings": N_("Gaussian mixture on embeddings"),
    "propagation_on_embeddings": N_("propagation on embeddings"),
    "co_training_on_words_and_embeddings": N_("co-training on words and embeddings"),
    "class_list": N_("the class names, descriptions and keywords"),
    "linear_on_columns_and_words": N_("linear model on columns and words"),
    "kernel_on_columns_and_topics": N_("kernel on columns and topics"),
    "linear_on_spellings": N_("linear model on the spelling of names"),
    "kernel_on_columns_and_spellings": N_("kernel on columns and spellings"),
    "linear_on_neighbors": N_("linear model on each row and its neighbors"),
    "kernel_on_windows": N_("kernel on moving averages"),
    "chain_on_terms": N_("hidden Markov model on words and categories"),
    "chain_on_columns": N_("hidden Markov model on columns"),
    "constant": N_("the one label so far"),
}


def member_title(id: str) -> str:
    """The title of a member. A user's own estimator goes by its ID, which is its class name."""
    return _(TITLES[id]) if id in TITLES else id
