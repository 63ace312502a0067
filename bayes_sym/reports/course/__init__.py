"""Run `grade`, and render its feedback pages and class summary."""
