"""A spam filter on made-up messages. EM learns words that no labeled message has."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from fewlabel import MultinomialNB

SHARED = "the a you your to for now today is and this call get we"
WORDS = {
    "ham": "lunch meeting home tomorrow sorry mom dinner late "
    "train notes weekend movie kids office",
    "spam": "win prize free cash claim urgent offer bonus winner voucher credit loan deal jackpot",
}
rng = np.random.default_rng(0)
truth = np.resize(list(WORDS), 1_000)
messages = [
    " ".join([*rng.choice(WORDS[kind].split(), 3), *rng.choice(SHARED.split(), 5)])
    for kind in truth
]

counts = [2, 4, 8, 16, 32]
plt.figure(figsize=(5.5, 3.2), layout="constrained")
for name, weight in (("Labels only", 0), ("With the blank messages", 0.3)):
    model = make_pipeline(CountVectorizer(), MultinomialNB(unlabeled_weight=weight))
    fits = (model.fit(messages, np.where(np.arange(1_000) < n, truth, None)) for n in counts)
    plt.plot(counts, [fit.score(messages[32:], truth[32:]) for fit in fits], "o-", label=name)
plt.gca().set(xlabel="Labeled messages, of 1,000", ylabel="Accuracy", xticks=counts)
plt.legend()
plt.savefig("spam_filter.png")
