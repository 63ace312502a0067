"""The bundled derivations, one file a topic, written with the public API alone."""

# In the order of the reports.
TOPICS = (
    "probability",
    "coin",
    "outcomes",
    "gaussian",
    "intervals",
    "decisions",
    "codes",
    "classifiers",
    "mistakes",
    "regression",
)
