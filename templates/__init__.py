"""The Jinja templates of every page that bayes_sym writes."""
