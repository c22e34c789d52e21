"""scikit-learn's methods at their defaults, on the same rows and labels."""

import numpy as np
import polars as pl
from sklearn import ensemble, linear_model, naive_bayes, semi_supervised, svm
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def features(X):
    """Imputed, scaled and one-hot, without columns of unique IDs."""
    numbers = [c.name for c in X if c.dtype.is_numeric()]
    categories = [c.name for c in X if c.name not in numbers and c.n_unique() < len(X) / 2]
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(sparse_output=False), categories),
    )
    return encoder.fit_transform(X.with_columns(pl.col(categories).cast(pl.String).fill_null("")))


def tfidf(texts):
    """Words, or character 1- and 2-grams for Chinese."""
    chinese = texts.str.contains(r"\p{Han}").mean() > 0.5
    options = {"analyzer": "char", "ngram_range": (1, 2)} if chinese else {}
    return TfidfVectorizer(sublinear_tf=True, min_df=2, **options).fit_transform(texts.to_list())


def classifier_errors(case, text=False):
    """Each peer's error on the blank rows of a draw."""
    supervised = {"logistic regression": linear_model.LogisticRegression(max_iter=1000)}
    if text:
        X = tfidf(case.X.to_series())
        supervised["linear SVM"] = svm.LinearSVC(random_state=0)
        supervised["multinomial NB"] = naive_bayes.MultinomialNB()
        supervised["complement NB"] = naive_bayes.ComplementNB()
    else:
        X = features(case.X)
        supervised["SVC"] = svm.SVC()
        supervised["random forest"] = ensemble.RandomForestClassifier(random_state=0)
        supervised["extra trees"] = ensemble.ExtraTreesClassifier(random_state=0)
    y = np.where(case.known, case.truth, -1)
    fitted = {name: model.fit(X[case.known], y[case.known]) for name, model in supervised.items()}
    self_training = semi_supervised.SelfTrainingClassifier(
        linear_model.LogisticRegression(max_iter=1000)
    )
    fitted["self-training"] = self_training.fit(X, y)
    errors = {name: case.error(model.predict(X)) for name, model in fitted.items()}
    spreading = semi_supervised.LabelSpreading(kernel="knn").fit(X, y)
    return errors | {"label spreading": case.error(spreading.transduction_)}


def regressor_errors(case):
    """Each peer's RMSE on the blank rows of a draw."""
    X, known = features(case.X), case.known
    models = {
        "ridge": linear_model.Ridge(),
        "random forest": ensemble.RandomForestRegressor(random_state=0),
        "extra trees": ensemble.ExtraTreesRegressor(random_state=0),
    }
    predicted = {
        n: m.fit(X[known], case.truth[known]).predict(X[~known]) for n, m in models.items()
    }
    return {n: np.sqrt(np.mean((p - case.truth[~known]) ** 2)) for n, p in predicted.items()}


def margin_sampling(case, text, sizes):
    """For each model, the error on the rows still blank at each number of labels.

    It starts from the first rows of the shuffled table, and adds those with the least margin.
    """
    X = tfidf(case.X.to_series()) if text else features(case.X)
    models = {
        "logistic regression": linear_model.LogisticRegression(C=100 if text else 1, max_iter=1000),
        "random forest": ensemble.RandomForestClassifier(random_state=0),
    }
    curves = {name: {} for name in models}
    for name, model in models.items():
        known, margins = np.zeros(len(case.truth), dtype=bool), np.zeros(len(case.truth))
        for size in sizes:
            blanks = np.flatnonzero(~known)
            known[blanks[np.argsort(margins[blanks], kind="stable")[: size - known.sum()]]] = True
            predicted = case.truth[known][0]
            if np.ptp(case.truth[known]):
                probabilities = model.fit(X[known], case.truth[known]).predict_proba(X)
                predicted = model.classes_[probabilities.argmax(axis=1)]
                runner_up, best = np.sort(probabilities, axis=1)[:, -2:].T
                margins = best - runner_up
            curves[name][size] = 100 * np.mean((predicted != case.truth)[~known])
    return curves
