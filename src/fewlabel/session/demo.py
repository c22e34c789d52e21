"""Made-up support tickets, put together from phrases, for trying the page without any data."""

import numpy as np
import polars as pl

from fewlabel.messages import _, sentences

_N_TICKETS = 1_500
_OFF_TOPIC = 0.35  # the share of tickets with a sentence about something else


def demo_classes() -> dict[str, list[str]]:
    return {
        _("delivery"): [
            _("My parcel still has not arrived."),
            _("The tracking page has not changed for a week."),
            _("The courier left the parcel at the wrong address."),
            _("Can the delivery be moved to Saturday?"),
            _("Only one of my two boxes was delivered."),
        ],
        _("billing"): [
            _("My card was charged twice."),
            _("The invoice shows the wrong amount."),
            _("I am still waiting for my refund."),
            _("The discount was not applied to my payment."),
            _("Please send me a copy of the invoice."),
        ],
        _("product"): [
            _("The lid was cracked when I opened it."),
            _("It stopped working after two days."),
            _("The color is nothing like the picture."),
            _("The battery does not hold its charge."),
            _("A screw is missing, so I cannot put it together."),
        ],
    }


def demo_table() -> tuple[str, bytes]:
    """The name of its label column, and a CSV file."""
    rng, topics = np.random.default_rng(0), list(demo_classes().values())
    closings = [
        _("Please help."),
        _("This is the second time I have written."),
        _("Thank you."),
        "",
    ]
    texts = []
    for topic in rng.choice(len(topics), _N_TICKETS, p=[0.5, 0.3, 0.2]):
        parts = list(rng.choice(topics[topic], 2, replace=False))
        if rng.random() < _OFF_TOPIC:
            other_topic = (topic + rng.integers(1, len(topics))) % len(topics)
            parts.append(rng.choice(topics[other_topic]))
        texts.append(sentences([*parts, rng.choice(closings)]).strip())
    columns = {
        _("ticket"): np.arange(1001, 1001 + _N_TICKETS),
        _("channel"): rng.choice([_("email"), _("chat"), _("phone")], _N_TICKETS),
        _("message"): texts,
    }
    return _("topic"), pl.DataFrame(columns).write_csv(include_bom=True).encode()
