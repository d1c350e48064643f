"""From reviews to opinions: the extractors, and the grammar that the languages share."""
