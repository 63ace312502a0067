"""The posterior of one parameter: its density, moments, quantiles and predictive. See `joint` for several."""
